import mido

from musicrules import feature_table
from musicrules.report.originals import Originals


def test_a_tune_is_shown_on_the_track_that_its_features_describe(tmp_path):
    tracks = [[72, 74, 76, 77, 79, 77, 76, 74], [48, 55, 48, 55, 43, 50, 43, 50]]
    file = mido.MidiFile(ticks_per_beat=96)
    for pitches in tracks:
        track = file.add_track()
        for pitch in pitches:
            track += [
                mido.Message("note_on", note=pitch),
                mido.Message("note_off", note=pitch, time=96),
            ]
    file.save(tmp_path / "duet.mid")
    for number, pitches in enumerate(tracks, 1):
        row = feature_table(tmp_path / "duet.mid", track=number).iloc[0]
        assert Originals().tune(row).notes["pitch"].tolist() == pitches
