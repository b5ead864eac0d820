"""Engrave a few bars of a score as played, whatever file it came from.

The model holds times and pitches, not layout. Voices, note values, rests, beams, accidentals and
clefs are therefore worked out here, written as MEI and drawn by verovio.

- Grace notes are eighths, or sixteenths in a group.
- MIDI notes are spelt by their key, which is estimated if the file states none. Of a MIDI tune only
  the cleaned melody is shown.
- Whole commas get the nearest Turkish sign, and other microtones the nearest quarter-tone sign or
  arrow. They stand before the notes, not in the signature.
- Transposing parts are at sounding pitch. Lyrics, fingering, pedal marks, octave lines and long
  texts are left out.
"""
