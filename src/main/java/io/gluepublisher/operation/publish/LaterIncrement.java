package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.source.export.IncrementalRun;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.state.TableOrder;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Decides which of LakeXpress's runs an export adds to a table that shows some already, and which
 * it removes.
 *
 * @param converts the table is to get another format, which takes an overwrite
 * @param partitions the table's, by whether they came from this export's base
 */
record LaterIncrement(
    TableRequest request,
    TableOrder order,
    boolean converts,
    Supplier<Map<Boolean, Set<List<String>>>> partitions) {
  /** Empty if the export is stale. */
  Optional<TableRequest> resolve() {
    TableContents.Found found = ((TableContents.Found) request.table().contents()).requireClear();
    Map<IncrementalRun, Instant> runs =
        found.candidates().stream()
            .collect(
                toMap(
                    this::runOf,
                    StoredObject::storedAt,
                    BinaryOperator.maxBy(Comparator.<Instant>naturalOrder())));
    IncrementalRun own = IncrementalRun.of(request.table().location()).orElseThrow();
    Predicate<IncrementalRun> isRolledBack =
        run ->
            !isAskedFor(run, own)
                && order.rolledBack().stream()
                    .anyMatch(
                        export -> !export.exportedAt().isBefore(requireNonNull(runs.get(run))));
    if (own.isBaseline() && found.laterRuns().isEmpty() && !isRolledBack.test(own)) {
      return Optional.of(request);
    }
    Map<Boolean, Set<List<String>>> shown = partitions.get();
    Set<IncrementalRun> here = runsOf(shown.getOrDefault(true, Set.of()));
    Set<IncrementalRun> elsewhere = runsOf(shown.getOrDefault(false, Set.of()));
    Predicate<IncrementalRun> isShown = run -> here.contains(run) || elsewhere.contains(run);
    IncrementalRun baseline =
        runs.keySet().stream().filter(IncrementalRun::isBaseline).findAny().orElse(null);
    if (baseline != null && !here.contains(baseline)) {
      if (!request.settings().reset()
          && (found.laterRuns().stream().anyMatch(isShown) || isRolledBack.test(own))) {
        return Optional.empty();
      }
      if (isRolledBack.test(baseline)) {
        throw ErrorCode.LAYOUT_INVALID.reject(
            "%s goes on from %s, which was rolled back. Export a new baseline or, to bring that one back, publish with reset.",
            own.name(), baseline.name());
      }
      return Optional.of(request);
    }
    boolean mayOverwrite = request.export().isByHand() || request.settings().reset() || converts;
    if (baseline != null
        && mayOverwrite
        && elsewhere.isEmpty()
        && runs.keySet().containsAll(here)) {
      return Optional.of(request);
    }
    // A run whose delivery was lost comes with the next.
    Set<IncrementalRun> wanted =
        runs.keySet().stream()
            .filter(
                run ->
                    isAskedFor(run, own)
                        || ((run.equals(own) || !isShown.test(run)) && !isRolledBack.test(run)))
            .filter(run -> elsewhere.stream().noneMatch(run::isIn))
            .collect(toSet());
    wanted.forEach(run -> requireNoOverlap(run, elsewhere));
    // Without a baseline, a run's folder may merely have expired.
    Predicate<IncrementalRun> goes =
        run ->
            runs.containsKey(run)
                ? wanted.contains(run)
                : !found.laterRuns().contains(run)
                    && (baseline != null || runs.keySet().stream().anyMatch(run::overlaps));
    Predicate<StoredObject> isLeftOut = file -> !wanted.contains(runOf(file));
    return wanted.isEmpty()
        ? Optional.empty()
        : Optional.of(
            request.with(
                WriteMode.OVERWRITE_PARTITIONS,
                new TableContents.Found(
                    Lists.without(found.candidates(), isLeftOut),
                    Lists.without(found.others(), isLeftOut),
                    false,
                    null,
                    found.laterRuns(),
                    Set.of()),
                shown.getOrDefault(true, Set.of()).stream()
                    .filter(values -> IncrementalRun.named(values.get(0)).filter(goes).isPresent())
                    .collect(toSet())));
  }

  /** A manifest in the base may well have been stored for another table's run. */
  private boolean isAskedFor(IncrementalRun run, IncrementalRun own) {
    return request.export().isByHand()
        || request.settings().reset()
        || (run.equals(own)
            && request.table().location().parent().parent().contains(request.export().uri()));
  }

  private void requireNoOverlap(IncrementalRun run, Set<IncrementalRun> shown) {
    shown.stream()
        .filter(run::overlaps)
        .findAny()
        .ifPresent(
            other -> {
              throw ErrorCode.LAYOUT_INVALID.reject(
                  "%s in %s may have the same rows as the table's %s. Roll back the export of the latter and publish again, or export a new baseline.",
                  run.name(), IncrementalRun.baseOf(request.table().location()), other.name());
            });
  }

  private static Set<IncrementalRun> runsOf(Set<List<String>> partitions) {
    return partitions.stream()
        .flatMap(values -> IncrementalRun.named(values.get(0)).stream())
        .collect(toSet());
  }

  private IncrementalRun runOf(StoredObject file) {
    return IncrementalRun.of(request.table().folderOf(file.uri())).orElseThrow();
  }
}
