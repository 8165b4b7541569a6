"""Tools for modelling, rigging, animating, painting and synthesis that know nothing of Ashvale.

Space is glTF's: metres, y up, a creature faces +z and its left is +x. Angles are in degrees.
"""
