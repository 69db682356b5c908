package cli

// OpenStore lets a test change where the command keeps its evidence.
var OpenStore = &openStore
