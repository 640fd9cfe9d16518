"""Linear mixed models with the formulas of lme4 and the tests of lmerTest (Kiss 2017 section 3.4.2)."""
