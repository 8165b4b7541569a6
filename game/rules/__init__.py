"""The rules of the game. They know nothing of scenes or menus."""
