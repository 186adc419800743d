package io.gluepublisher.source;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.source.FolderTables.Kind;
import io.gluepublisher.source.FolderTables.Leftover;
import io.gluepublisher.source.FolderTables.Table;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.SourceTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one table of a LakeXpress table's last baseline and the increments that follow it. */
final class RunChains {
  private record Key(S3Uri base, SourceTable source) {}

  private record Link(IncrementalRun run, Table table, Instant storedAt) {}

  private final FolderTables found;
  private final @Nullable StoredObject marker;
  private final List<Leftover> leftovers;

  RunChains(FolderTables found, @Nullable StoredObject marker) {
    this.found = found;
    this.marker = marker;
    this.leftovers = new ArrayList<>(found.leftovers());
  }

  static Optional<IncrementalRun> runOf(Table table) {
    return IncrementalRun.of(table.location()).filter(unused -> !table.folder().sharesFolder());
  }

  FolderTables link() {
    List<Table> tables = new ArrayList<>();
    Map<Key, List<Link>> chains = new LinkedHashMap<>();
    for (Table table : found.tables()) {
      runOf(table)
          .ifPresentOrElse(
              run ->
                  chains
                      .computeIfAbsent(
                          new Key(IncrementalRun.baseOf(table.location()), table.folder().source()),
                          unused -> new ArrayList<>())
                      .add(new Link(run, table, storedAt(table))),
              () -> tables.add(table));
    }
    Map<Key, Table> whole = new HashMap<>();
    tables.forEach(
        table ->
            whole.put(new Key(table.location().parent().parent(), table.folder().source()), table));
    chains.forEach(
        (key, runs) -> {
          Table earlier = whole.get(key);
          List<Link> current = current(runs);
          Instant wholeAt = earlier == null ? Instant.MIN : storedAt(earlier);
          if (earlier != null
              && current.stream().allMatch(link -> link.storedAt.isBefore(wholeAt))) {
            current.forEach(
                link ->
                    leave(
                        link.table, "it was stored before the whole table, " + earlier.location()));
            return;
          }
          PublishException unclear = null;
          if (earlier != null) {
            tables.remove(earlier);
            leave(earlier, "the table has runs that were stored since");
            if (current.stream()
                .noneMatch(link -> link.run.isBaseline() && link.storedAt.isAfter(wholeAt))) {
              unclear =
                  ErrorCode.LAYOUT_INVALID.reject(
                      "%s lies beside runs such as %s, and no baseline has followed it. Export a new baseline or, if the runs have all the rows, remove that folder.",
                      earlier.location(), current.get(0).table.location());
            }
          }
          Set<IncrementalRun> later =
              runs.stream()
                  .filter(link -> isAfterMarker(link) && !current.contains(link))
                  .map(Link::run)
                  .collect(toSet());
          tables.add(joined(current, unclear, later));
        });
    return new FolderTables(tables, leftovers);
  }

  /** The runs from the last baseline to the marker. */
  private List<Link> current(List<Link> runs) {
    List<Link> left = new ArrayList<>(runs);
    if (!left.stream().allMatch(this::isAfterMarker)) {
      left.removeIf(
          link ->
              isAfterMarker(link)
                  && leave(link.table, "it was stored after the manifest, and has its own"));
    }
    left.stream()
        .filter(link -> link.run.isBaseline())
        .max(comparing(Link::storedAt))
        .ifPresent(
            last ->
                left.removeIf(
                    link ->
                        link.storedAt.isBefore(last.storedAt)
                            && leave(
                                link.table,
                                "it was stored before the last baseline, " + last.run.name())));
    return left;
  }

  /**
   * A manifest in the base cannot tell a run that it ends from one that is half written, which the
   * scan then refuses.
   */
  private boolean isAfterMarker(Link link) {
    StoredObject given = marker;
    S3Uri run = link.table.location().parent().parent();
    if (given == null || run.contains(given.uri())) {
      return false;
    }
    Predicate<StoredObject> isLater = file -> file.isStoredAfter(given.storedAt());
    return given.uri().parent().contains(run)
        ? link.table.files().stream().allMatch(isLater)
        : link.table.files().stream().anyMatch(isLater);
  }

  /** The table has the folder of the last run. */
  private static Table joined(
      List<Link> runs, @Nullable PublishException unclear, Set<IncrementalRun> later) {
    List<Link> chain = new ArrayList<>();
    PublishException broken = follow(runs, chain);
    Stream<@Nullable PublishException> refusals =
        Stream.concat(
            Stream.<@Nullable PublishException>of(unclear, broken),
            runs.stream().map(link -> link.table.refusal()));
    return new Table(
        chain.get(chain.size() - 1).table.folder(),
        runs.stream().flatMap(link -> link.table.files().stream()).toList(),
        refusals.filter(Objects::nonNull).findFirst().orElse(null),
        later);
  }

  /**
   * Bounds may be dates, times or numbers, so runs are linked by equal text. Null if they all are.
   */
  private static @Nullable PublishException follow(List<Link> runs, List<Link> chain) {
    Set<String> ends =
        runs.stream()
            .map(Link::run)
            .filter(IncrementalRun::advances)
            .map(IncrementalRun::to)
            .collect(toSet());
    Map<String, List<Link>> byStart =
        runs.stream()
            .filter(link -> !link.run.isBaseline())
            .collect(groupingBy(link -> requireNonNull(link.run.from())));
    Comparator<Link> byPlace =
        Comparator.<Link, Boolean>comparing(link -> !link.run.isBaseline())
            .thenComparing(link -> ends.contains(link.run.from()))
            .thenComparing(Link::storedAt);
    Link first = Collections.min(runs, byPlace);
    if (first.run.isBaseline()) {
      chain.add(first);
    }
    String bound = requireNonNullElse(first.run.from(), first.run.to());
    for (List<Link> next = byStart.remove(bound); next != null; next = byStart.remove(bound)) {
      List<Link> advancing = Lists.without(next, link -> !link.run.advances());
      chain.addAll(Lists.without(next, advancing::contains));
      chain.addAll(advancing);
      if (advancing.size() > 1) {
        return refusal(
            "%s and %s both go on from %s, so they may have the same rows. Remove the folder of the run that failed or was repeated",
            advancing.get(0), advancing.get(1), bound);
      }
      bound = chain.get(chain.size() - 1).run.to();
    }
    Link last = chain.get(chain.size() - 1);
    return runs.stream()
        .filter(Predicate.not(Set.copyOf(chain)::contains))
        .min(byPlace)
        .map(
            loose ->
                refusal(
                    "%s does not go on from %s, which ends at %s, so rows would be missing or repeated. Put the missing run back, remove the folder that does not belong",
                    loose, last, last.run.to()))
        .orElse(null);
  }

  private static PublishException refusal(String problem, Link one, Link other, String bound) {
    return ErrorCode.LAYOUT_INVALID.reject(
        problem + ", or export a new baseline.",
        one.table.location(),
        other.table.location(),
        bound);
  }

  private boolean leave(Table table, String reason) {
    return leftovers.add(new Leftover(Kind.IGNORED, table.location(), reason, table.files()));
  }

  /** S3's times have whole seconds only. */
  private static Instant storedAt(Table table) {
    return StoredObject.newest(table.files().stream()).truncatedTo(ChronoUnit.SECONDS);
  }
}
