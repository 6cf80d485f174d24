package players.basicMCTS;

import players.PlayerParameters;

@SuppressWarnings("unchecked")
public abstract class BasicMCTSParams extends PlayerParameters {}
