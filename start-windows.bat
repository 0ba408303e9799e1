@echo off
rem Double-click this file to set facespace up and open its app.
setlocal

rem Windows comes with a "python" that only points to its store, so each name is tried out.
set "PYTHON=py -3"
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 9))" >nul 2>&1
if %errorlevel% equ 0 goto run
set "PYTHON=python"
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 9))" >nul 2>&1
if %errorlevel% equ 0 goto run
echo facespace needs Python 3.9 or later. Install it from python.org, and double-click again.
goto failed

:run
if not exist "%~dp0start.py" (
    echo Unpack the whole ZIP file first, and double-click this file in the unpacked folder.
    goto failed
)
%PYTHON% "%~dp0start.py" app %*
if %errorlevel% equ 0 exit /b 0

:failed
pause
exit /b 1
