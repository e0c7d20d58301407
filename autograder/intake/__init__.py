"""Take in: sorts downloads, folders and notebooks into submitted/<student>/<assignment>/."""
