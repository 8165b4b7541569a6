"""The eleven managers that `cResourceMgr` owns."""
