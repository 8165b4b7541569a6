"""What the player is shown over the world: the HUD, the menus and the effects of a fight."""
