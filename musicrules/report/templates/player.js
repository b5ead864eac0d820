// Plays an excerpt's notes with Web Audio and lights each one up as it sounds.
(() => {
  if (window.musicrulesPlayer) return;
  const player = (window.musicrulesPlayer = { audio: null, stop: null });
  const LEAD = 0.12, LIT = 0.25, HARMONICS = [0, 1, 0.5, 0.3, 0.17, 0.12, 0.06, 0.04, 0.02];

  // A struck string: it fades, the faster the higher it is, and is brighter when struck harder.
  function strike(audio, output, wave, start, [onset, length, pitch, velocity]) {
    const at = start + onset, end = at + Math.max(length, 0.03), force = velocity / 127;
    const frequency = 440 * 2 ** ((pitch - 69) / 12), fade = 1.1 * 2 ** ((60 - pitch) / 30);
    const tone = new OscillatorNode(audio, { frequency, periodicWave: wave });
    const cutoff = Math.min(frequency * (2 + 8 * force), audio.sampleRate / 2);
    const colour = new BiquadFilterNode(audio, { frequency: cutoff });
    const level = new GainNode(audio, { gain: 0 });
    level.gain.setTargetAtTime(0.3 * force ** 2, at, 0.002);
    level.gain.setTargetAtTime(0, at + 0.012, fade);
    level.gain.setTargetAtTime(0, end, 0.025);
    tone.connect(colour).connect(level).connect(output);
    tone.start(at);
    tone.stop(end + 0.2);
    return onset + length;
  }

  function play(button) {
    const audio = (player.audio ??= new AudioContext());
    audio.resume();
    const output = new DynamicsCompressorNode(audio, { threshold: -6, knee: 3, ratio: 12 });
    output.connect(audio.destination);
    const wave = new PeriodicWave(audio, { imag: HARMONICS }), start = audio.currentTime + LEAD;
    const ends = JSON.parse(button.dataset.sound).map((n) => strike(audio, output, wave, start, n));
    // The heads know when they sound in the passage as it was played, and not without the rule.
    const heads = button.matches(".play") ? button.closest("figure").querySelectorAll("[data-at]") : [];
    const label = button.textContent;
    const light = (now) => heads.forEach((head) => {
      const since = now - head.dataset.at;
      head.classList.toggle("sounding", since >= 0 && since < LIT);
    });
    const timer = setInterval(() => {
      const now = audio.currentTime - start;
      now > Math.max(...ends) + LIT ? player.stop() : light(now);
    }, 30);
    const show = (playing) => {
      button.setAttribute("aria-pressed", playing);
      button.textContent = playing ? "Stop" : label;
    };
    player.stop = () => {
      clearInterval(timer);
      output.disconnect();
      light(-1);
      show(false);
      player.stop = null;
    };
    show(true);
  }

  document.addEventListener("click", (event) => {
    const button = event.composedPath().find((node) => node.matches?.(".mr-excerpt [data-sound]"));
    if (!button) return;
    const again = button.getAttribute("aria-pressed") === "true";
    player.stop?.();
    if (!again) play(button);
  });
})();
