"""Learning and forgetting gestures on the board, beside a pipeline that stays ready."""

from handwave.errors import HandwaveError
from handwave.oneshot.features import Features
from handwave.oneshot.pauses import Pauses
from handwave.pipeline import Pipeline
from handwave.stream import SAMPLE_BYTES
from handwave.table import BACKGROUND, MAX_GESTURES, MAX_SAMPLES, MAX_TEMPLATES, Table
from handwave.table.editing import save, settings_of, without
from handwave.table.labels import spelled
from handwave.teach import MOST_TAKES, SHIFTS
from handwave.teach.fitting import alike, fit_features, learned, widen_reach
from handwave.viper import collect, const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from handwave.table.search import Search

_MOST_SLACK_Q3 = const(6)  # eighths by which the limit widens, at most, as a lesson drags on


class Editor:
    """Replaces a pipeline with one for a changed table, and saves that table at `path`.

    It hands `use` the pipeline to go on with, which is the old one if anything fails.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        search: "type[Search]",
        path: "str | None",
        use: "Callable[[Pipeline], object]",
    ) -> None:
        self.pipeline, self.search, self._path, self._use = pipeline, search, path, use

    def forget(self, label: str) -> None:
        table = self.pipeline.table
        if (label := spelled(label, table.labels)) not in table.labels:
            raise HandwaveError(f"The table has no gesture “{label}”. See recognizer.table.labels.")
        self.adopt(lambda: without(table, label))

    def adopt(self, make: "Callable[[], Table]") -> None:
        """Go on with the table from `make`, which is called here so that it may fail too."""
        old = self.pipeline
        try:
            collect()
            table = make()
            collect()
            new = Pipeline(table, self.search, bool(old.marks), old)
            if self._path:
                save(new.table, self._path)
            self.pipeline = new
        finally:
            self.resume()

    def resume(self) -> None:
        self.pipeline.gap()
        self._use(self.pipeline)


class Lesson:
    """Takes a pipeline's place, and keeps each gesture as a take until enough of them are alike."""

    def __init__(
        self,
        editor: Editor,
        label: str,
        takes: int,
        on_take: "Callable[[int], object] | None",
        has_gyro: bool,
    ) -> None:
        table, stream = editor.pipeline.table, editor.pipeline.stream
        self.label = spelled(label, table.labels)
        _check_request(table, self.label, takes)
        self._editor, self._takes, self._on_take = editor, takes, on_take
        self._seen: list[Features] = []
        self._shown = 0
        self._draft = draft = settings_of(table)  # the settings by which takes are cut
        if not table.labels:
            draft.has_gyro = stream.has_gyro = int(has_gyro)
            stream.gap()
        widen_reach(draft, Table())  # the new gesture may be gentler than any so far
        draft.longest_samples = MAX_SAMPLES
        marks = editor.pipeline.marks
        self._marks = type(marks)(draft, stream) if marks else None  # an import would cost RAM
        self._cuts = self._marks or Pauses(draft, stream)

    @property
    def wait(self) -> int:
        return self._cuts.wait

    def mark(self, held: bool) -> None:
        if self._marks:
            self._marks.mark(held)

    def gap(self) -> None:
        self._cuts.stream.gap()
        self._cuts.gap()

    def feed(self, samples: bytearray, count: int) -> None:
        """With enough takes the lesson ends, even if that raises."""
        cuts, at, wanted = self._cuts, 0, None
        while at < count and wanted != 0:
            step = min(cuts.wait, count - at)
            cuts.stream.take(samples, at * SAMPLE_BYTES, step)
            cuts.advance(step)
            at += step
            try:
                if cuts.length and self._keep():
                    wanted = self._still_wanted()
            except MemoryError:
                self._seen = []
                self.give_up()
                raise HandwaveError(
                    "The table is unchanged: the RAM is full. Forget a gesture first."
                )
        if wanted is not None and self._on_take:
            self._on_take(wanted)

    def next_event(self) -> None:
        return None

    def give_up(self) -> None:
        self._editor.resume()

    def _keep(self) -> bool:
        """Keep the stretch that has just ended as a take, if it holds a gesture."""
        collect()  # takes that lay scattered among garbage would leave no room for a table
        cuts, take = self._cuts, Features(self._editor.pipeline.spotter.features)
        if not take.measure(cuts.stream, cuts.first, cuts.length, cuts.floor):
            return False
        take.describe(self._draft)
        self._seen.append(take)
        # A stray may follow each take, as when the hand goes back to where it started.
        del self._seen[: 1 - 2 * self._takes]
        self._shown += 1
        return True

    def _still_wanted(self) -> int:
        """How many more takes it needs. Once that is none, it has replaced the table."""
        editor, draft, good = self._editor, self._draft, self._seen
        table = editor.pipeline.table
        if not table.one_shot:
            fit_features(good, draft)
        if self.label != BACKGROUND:
            # Some gestures vary more than most: their lesson must end too.
            slack_q3 = max(0, min(_MOST_SLACK_Q3, self._shown - 2 * self._takes + 1))
            good = alike(good, draft, editor.search, slack_q3)
        if len(good) < self._takes:
            return self._takes - len(good)
        self._seen = []
        del good[self._takes :]
        if not table.one_shot:
            fit_features(good, draft)

        def make() -> Table:
            new = learned(table, draft, self.label, good, editor.search)
            good.clear()  # the new pipeline needs their RAM
            return new

        editor.adopt(make)
        return 0


def _check_request(table: Table, label: str, takes: int) -> None:
    known = label in table.labels
    fewest = 1 if known else table.k // 2 + 1  # fewer could never win the vote
    if not (isinstance(takes, int) and fewest <= takes <= MOST_TAKES):
        raise HandwaveError(f"Teach “{label}” with {fewest} to {MOST_TAKES} takes at a time.")
    if known and table.labels.index(label) not in list(table.one_shot.owners):
        raise HandwaveError(
            f"“{label}” is a repeating gesture or a pose. Teach it with `handwave train`."
        )
    if label == BACKGROUND and not table.one_shot:
        raise HandwaveError("Teach a gesture first, and then the background.")
    templates = table.template_count + takes + len(SHIFTS)
    if templates > MAX_TEMPLATES or (not known and len(table.labels) >= MAX_GESTURES):
        raise HandwaveError(
            f"The table is full: it holds {MAX_GESTURES} gestures and {MAX_TEMPLATES} templates. "
            "Forget a gesture first."
        )
