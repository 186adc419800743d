package io.gluepublisher.table.state;

import io.gluepublisher.common.Lists;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.state.HistoryEntry.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The table parameter {@code glue_publisher.history}: its last publishes, oldest first.
 *
 * @param commits the ids of its last commits, by which a run finds out what became of its own
 */
public record History(List<HistoryEntry> entries, List<String> commits) {
  public static final History EMPTY = new History(List.of(), List.of());
  private static final int MAX_COMMITS = 8;
  public static final int MAX_UNDO_RECORDS = 8;
  private static final int MIN_ENTRIES = 20;

  public static History of(Map<String, String> parameters, TableState state) {
    return StateCodec.readParameter(parameters, StateCodec.HISTORY, History.class)
        .orElseGet(() -> OlderState.history(parameters, state));
  }

  public History withCommit(String id) {
    return new History(entries, Lists.last(Lists.plus(commits, id), MAX_COMMITS));
  }

  /** Whether this later history proves that a commit on top of {@code base} never took effect. */
  public boolean lacksCommit(String id, History base) {
    boolean reachesBase =
        base.commits.isEmpty()
            ? commits.size() < MAX_COMMITS
            : commits.contains(base.commits.get(base.commits.size() - 1));
    return reachesBase && !commits.contains(id);
  }

  /** The position of the last entry that passes the test. */
  public OptionalInt last(Predicate<HistoryEntry> test) {
    return IntStream.range(0, entries.size()).filter(at -> test.test(entries.get(at))).max();
  }

  public Optional<HistoryEntry> lastEntry(Predicate<HistoryEntry> test) {
    return entries.stream().filter(test).reduce((earlier, later) -> later);
  }

  /** The entry whose rollback has begun and not committed. */
  public OptionalInt rollingBack() {
    return last(entry -> entry.status() == Status.ROLLING_BACK);
  }

  public History plus(HistoryEntry entry) {
    return new History(Lists.plus(entries, entry), commits);
  }

  public History with(int position, UnaryOperator<HistoryEntry> change) {
    List<HistoryEntry> changed = new ArrayList<>(entries);
    changed.set(position, change.apply(entries.get(position)));
    return new History(changed, commits);
  }

  public History with(int position, Status status) {
    return with(position, entry -> entry.with(status, entry.undo()));
  }

  /** The same, with no append that can be taken out by itself. */
  public History inseparable() {
    return new History(
        entries.stream().map(entry -> entry.without(HistoryEntry.Trait.SEPARABLE)).toList(),
        commits);
  }

  /** Without the undo records that are eight exports old, and the entries that nothing needs. */
  public History bounded() {
    Deque<HistoryEntry> kept = new ArrayDeque<>();
    int standing = 0;
    for (int age = 1; age <= entries.size(); age++) {
      HistoryEntry entry = entries.get(entries.size() - age);
      boolean isUndone = entry.status() == Status.ROLLED_BACK;
      standing += isUndone ? 0 : 1;
      boolean keepsRecord = (isUndone ? age : standing) <= MAX_UNDO_RECORDS;
      // The records of later appends can bring a removed one's rows back, so it outlasts them.
      if (age <= MIN_ENTRIES || (!isUndone && standing <= MIN_ENTRIES)) {
        kept.addFirst(keepsRecord ? entry : entry.with(entry.status(), null));
      }
    }
    return new History(List.copyOf(kept), commits);
  }

  public List<HistoryEntry.Undo> undoRecords() {
    return entries.stream().map(HistoryEntry::undo).filter(Objects::nonNull).toList();
  }

  public TableDefinition storedIn(TableDefinition definition) {
    return definition.withParameters(all -> all.put(StateCodec.HISTORY, StateCodec.write(this)));
  }
}
