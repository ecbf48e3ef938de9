"""The front ends: the Streamlit workbench, the notebook, the command line and the proxy."""
