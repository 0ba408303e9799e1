"""A change that was measured on one skin, suited to another."""

from dataclasses import replace

import numpy as np
import pytest

import facespace
from facespace.stimuli.operations.own_skin import suited_to_skin
from facespace.stimuli.space.opening import Mouth

from ..altered import with_settings


def test_a_smiles_teeth_are_as_light_in_a_dark_face(space):
    line = np.column_stack([np.arange(256.0), np.full(256, 172.0)])
    space = replace(space, mouth=Mouth(line, np.full((64, 64), 16, np.float32)))
    shape, plain = np.zeros((64, 64, 3)), np.ones((128, 128))
    dark, light, change = (facespace.Face(shape, level * plain) for level in (40, 200, 50))
    added = suited_to_skin(space, dark, change, light).texture
    teeth, cheek = added[87, 64], added[60, 44]
    assert teeth == pytest.approx(50, abs=0.5) and cheek < 15


def test_a_red_lip_that_moves_away_leaves_no_green(space):
    space = with_settings(space, colour=True)
    lipstick, skin, pale_lip = (
        facespace.Face(np.zeros((64, 64, 2)), np.full((128, 128, 3), colour))
        for colour in ((200, 70, 90), (200, 165, 150), (120, 95, 90))
    )
    changed = pale_lip + suited_to_skin(space, pale_lip, skin - lipstick, lipstick)
    red, green, _ = changed.texture[64, 64]
    assert red - green > 20
