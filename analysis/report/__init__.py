"""The report: its text, figures and page.

`results` holds what was found. `methods` joins the methods section from `procedure` and the modules
named `*_methods`, and `results_text` joins the results from those named `*_text`. `report_page`
puts both on one page, with the modules named `*_figure` and `*_tables`.
"""
