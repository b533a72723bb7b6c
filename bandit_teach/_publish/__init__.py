"""The course as a website, as slides, as a handout and as homework."""
