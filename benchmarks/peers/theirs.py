"""The peers' side of each comparison, run in their own environment. See timing.py."""

from timing import Work, main, nominal_table, training_table


def music21(files: list[str]) -> Work:
    """Its 48 single-valued jSymbolic features of rhythm, pitch and melody, against our 150."""
    from music21 import converter, features

    wanted = [
        extractor
        for extractor in features.jSymbolic.featureExtractors
        if extractor.id[0] in "RPM" and extractor().dimensions == 1
    ]
    at = [extractor.name for extractor in (kind() for kind in wanted)].index("Range")

    def pitch_range(file: str) -> float:
        tune = features.DataInstance(converter.parse(file, forceSource=True, storePickle=False))
        return [extractor(tune).extract().vector[0] for extractor in wanted][at]

    return lambda: sum(map(pitch_range, files)) / len(files)


def mido(files: list[str]) -> Work:
    from mido import MidiFile

    def notes(file: str) -> int:
        messages = (message for track in MidiFile(file).tracks for message in track)
        return sum(message.type == "note_on" and message.velocity > 0 for message in messages)

    return lambda: sum(map(notes, files))


def pretty_midi(files: list[str]) -> Work:
    from pretty_midi import PrettyMIDI

    return lambda: sum(len(part.notes) for file in files for part in PrettyMIDI(file).instruments)


def symusic(files: list[str]) -> Work:
    """With times in seconds, like ours."""
    from symusic import Score

    return lambda: sum(Score(file, ttype="second").note_num() for file in files)


def verovio(files: list[str]) -> Work:
    """Up to the notes' times, as written, and without laying out pages."""
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "mdivAll": True, "expandNever": True})

    def notes(file: str) -> int:
        toolkit.loadFile(file)
        return sum(len(moment.get("on", ())) for moment in toolkit.renderToTimemap())

    return lambda: sum(map(notes, files))


def partitura_musicxml(files: list[str]) -> Work:
    from partitura import load_musicxml

    return lambda: sum(len(part.notes_tied) for file in files for part in load_musicxml(file))


def partitura_match(files: list[str]) -> Work:
    from partitura import load_match

    return lambda: sum(link["label"] == "match" for file in files for link in load_match(file)[1])


def partitura_features(files: list[str]) -> Work:
    """Asynchrony and pedal alone, against our whole table."""
    from partitura import load_match
    from partitura.musicanalysis import make_performance_features

    def measured_notes(file: str) -> int:
        performance, alignment, score = load_match(file, create_score=True)
        wanted = ["asynchrony_feature", "pedal_feature"]
        return len(make_performance_features(score, performance, alignment, wanted))

    return lambda: sum(map(measured_notes, files))


def parangonar(files: list[str], *, find_repeats: bool = False) -> Work:
    """Its best matcher, DualDTW with ornaments. ASAP's pianists take every written repeat."""
    import partitura
    from parangonar import DualDTWNoteMatcher, RepeatIdentifier

    def matches(score_file: str, recording: str) -> list[tuple[str, int, float]]:
        score = partitura.load_musicxml(score_file)
        performance = partitura.load_performance_midi(recording)
        route = RepeatIdentifier()(score, performance)[1] if find_repeats else None
        part = partitura.score.merge_parts(score.parts)
        if route is not None:
            part = partitura.score.new_part_from_path(route, part, update_ids=True)
        elif part.repeats:
            part = partitura.score.unfold_part_maximal(part, update_ids=True)
        notes = part.note_array(include_grace_notes=True)
        played = performance.note_array()
        links = DualDTWNoteMatcher()(notes, played, True, part)
        strikes = dict(zip(played["id"], played[["pitch", "onset_sec"]].tolist(), strict=True))
        return [
            (link["score_id"], *strikes[link["performance_id"]])
            for link in links
            if link["label"] == "match"
        ]

    return lambda: [matches(*pair.split("|")) for pair in files]


def parangonar_repeats(files: list[str]) -> Work:
    return parangonar(files, find_repeats=True)


def wittgenstein(files: list[str]) -> Work:
    """It learns one class at a time, so a table of many gets one model for each, rarest first."""
    import pandas as pd
    from wittgenstein import RIPPER

    table, labels, test, truth = training_table(files[0])
    *rare, commonest = labels.value_counts(ascending=True).index

    def accuracy() -> float:
        predicted = pd.Series(commonest, truth.index)
        for name in reversed(rare):
            model = RIPPER(random_state=0)
            model.fit(table, labels == name, pos_class=True)
            predicted[model.predict(test)] = name
        return (predicted == truth).mean()

    return accuracy


def orange(files: list[str]) -> Work:
    from Orange.classification.rules import CN2UnorderedLearner, WeightedRelativeAccuracyEvaluator
    from Orange.data import Domain, Table
    from Orange.data.pandas_compat import table_from_frame

    table, labels = nominal_table(files[0])
    flat = table_from_frame(table.assign(label=labels).astype("category"))
    data = Table.from_table(Domain(flat.domain.attributes[:-1], flat.domain["label"]), flat)
    learner = CN2UnorderedLearner()
    learner.rule_finder.quality_evaluator = WeightedRelativeAccuracyEvaluator()
    learner.rule_finder.search_algorithm.beam_width = 100
    learner.rule_finder.search_strategy.restrict_equality = True
    learner.rule_finder.general_validator.max_rule_length = 2

    def wracc(rule: object) -> float:
        covered, wanted = rule.evaluate_data(data.X), rule.prediction == data.Y
        return (covered & wanted).mean() - covered.mean() * wanted.mean()

    return lambda: max(map(wracc, learner(data).rule_list))


def _pysubgroup(file: str, length: int) -> Work:
    import pysubgroup as ps

    table, labels = nominal_table(file)
    selectors = [
        ps.EqualitySelector(name, value)
        for name in table
        for value in table[name].dropna().unique()
    ]
    table = table.assign(label=labels)

    def best(name: str) -> float:
        target = ps.BinaryTarget("label", name)
        task = ps.SubgroupDiscoveryTask(table, target, selectors, ps.WRAccQF(), 1, length)
        return ps.DFS(ps.BitSetRepresentation).execute(task).results[0][0]

    return lambda: sum(map(best, labels.unique()))


def pysubgroup_2(files: list[str]) -> Work:
    return _pysubgroup(files[0], 2)


def pysubgroup_3(files: list[str]) -> Work:
    return _pysubgroup(files[0], 3)


if __name__ == "__main__":
    main(globals(), slow=("wittgenstein", "orange", "pysubgroup_2", "pysubgroup_3"))
