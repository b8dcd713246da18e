"""What changes the user's scene on request: Make Agent, Make Car, Scatter and markers."""
