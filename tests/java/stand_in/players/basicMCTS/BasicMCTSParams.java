package players.basicMCTS;

import players.PlayerParameters;

public abstract class BasicMCTSParams extends PlayerParameters {}
