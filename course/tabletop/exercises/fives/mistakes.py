"""Finding the faulty line is the exercise, so nothing points to it."""

from tabletop.verdicts.diagnosis import Guide

GUIDE = Guide(searched=False)
