package dynlib

// LoaderFolders is for tests outside the package, where they must be to import testenv.
var LoaderFolders = loaderFolders
