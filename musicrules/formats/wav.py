"""A performance as audio: a plain synthesised preview, not a piano."""

import io
import wave

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.model.performance import Performance

SAMPLE_RATE = 22_050
MAX_MINUTES = 45
_RELEASE_SEC = 0.04  # a damper takes a moment to stop a string
_PEAK = 0.9 * 2**15  # a little below what 16 bits hold
_OCTAVE_LEVEL = 0.35


def wav_bytes(performance: Performance) -> bytes:
    """Synthesise 16-bit mono audio with pretty_midi."""
    import pretty_midi

    if performance.notes["offset_sec"].max(initial=0) > 60 * MAX_MINUTES:
        cause = f"longer than {MAX_MINUTES} minutes, the limit for audio; write MIDI instead"
        raise MusicRulesError(f"{performance.name}: {cause}")
    piano = pretty_midi.Instrument(0)
    # The synthesiser's amplitude is proportional to velocity, and a piano's to about its square.
    piano.notes = [
        pretty_midi.Note(velocity**2 / 127, pitch, onset, offset + _RELEASE_SEC)
        for onset, offset, pitch, velocity in performance.notes.tolist()
    ]
    samples = piano.synthesize(SAMPLE_RATE, _tone)
    samples *= _PEAK / (max(samples.max(), -samples.min()) or 1)
    saved = io.BytesIO()
    with wave.open(saved, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(samples.astype(np.int16).tobytes())
    return saved.getvalue()


def _tone(phase: np.ndarray) -> np.ndarray:
    """A fundamental and its octave, so that the bass carries on small loudspeakers."""
    return np.sin(phase) + _OCTAVE_LEVEL * np.sin(2 * phase)
