"""Standard MIDI Files, formats 0 to 2, plain or in an RMID wrapper.

The reader is our own, since real collections bend the standard, and mido, pretty_midi and symusic
each refuse or misread some such files.

- Notes pair up within a track, channel and key, first struck first released. A note that is never
  released ends at that key's next strike or else with its track. A release with no strike is
  ignored.
- All Notes Off and its kin end their own track's notes, and in other tracks those that are never
  released. Reset All Controllers lifts the pedals and centres the wheel.
- The wheel's range is two semitones unless the file sets it.
- Controller 88 gives the next strike's velocity a fraction, in 128ths.
- The tempo events of all tracks count, and 120 bpm holds until the first. A file with SMPTE timing
  gets two quarters a second, whatever they say.
- Impossible or unknown events are skipped. A file that ends inside a track is refused.
"""
