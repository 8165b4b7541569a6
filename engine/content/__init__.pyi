from engine.content.image_files import read_image
from engine.content.model_files import ModelReader, load_model
from engine.content.placeholders import beep, checkerboard, checkerboard_box
from engine.content.sound import read_sound

__all__ = ["ModelReader", "beep", "checkerboard", "checkerboard_box", "load_model", "read_image", "read_sound"]
