"""Pure functions from data to Plotly figures, shared by the app and the notebook."""
