from facespace.analysis.report.notation import correlation, degrees, fraction, p_clause


def test_numbers_are_in_apa_style():
    p = [p_clause(p) for p in (0.0004, 0.0123, 0.0498, 0.04997, 1)]
    assert p == ["p < .001", "p = .012", "p = .0498", "p = .04997", "p > .999"]
    assert [fraction(x) for x in (-0.254, -0.001, 1)] == ["−.25", ".00", "1.00"]
    assert [correlation(r) for r in (-0.997, 0.98)] == ["−.997", ".98"]
    assert [degrees(df) for df in (20, 7.001)] == ["20", "7.00"]
