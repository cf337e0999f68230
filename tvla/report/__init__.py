"""An assessment as text, JSON, arrays, plots and an HTML page."""
