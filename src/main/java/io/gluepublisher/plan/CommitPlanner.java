package io.gluepublisher.plan;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogIndex;
import io.gluepublisher.catalog.GlueLimits;
import io.gluepublisher.catalog.TableDefinition;
import io.gluepublisher.context.TableRequest;
import io.gluepublisher.export.Export;
import io.gluepublisher.export.WriteMode;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.rules.Cure;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.ReadPath;
import io.gluepublisher.rules.Rule;
import io.gluepublisher.rules.Verdict;
import io.gluepublisher.schema.Change;
import io.gluepublisher.state.ExportHistory;
import io.gluepublisher.state.FileDigest;
import io.gluepublisher.state.PublishHistory;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.state.TableState;
import io.gluepublisher.storage.S3Uri;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a plan and its format's part into the writes to Glue and the table's result. */
public final class CommitPlanner {
  private CommitPlanner() {}

  /**
   * Plans the commit.
   *
   * @param currentIndexes the table's, if {@link IndexChanges#needsCurrent}
   * @param currentFolders those of all the table's files, if {@link
   *     AdditionalLocations#needsCurrentFolders}
   */
  public static CommitPlan plan(
      TablePlan plan,
      FormatPlan staged,
      List<CatalogIndex> currentIndexes,
      List<S3Uri> currentFolders,
      Gates gates) {
    Findings findings = gates.findings();
    CurrentTable current = plan.current();
    Export export = plan.request().export();
    AdditionalLocations locations =
        AdditionalLocations.of(plan, staged.entry(), currentFolders, findings);
    IndexChanges indexes = IndexChanges.of(plan, currentIndexes, findings);
    TableDefinition definition =
        locations.during(
            new TableDefinitionBuilder(plan, findings).build(staged.entry(), indexes),
            plan.format());
    GlueLimits.check(definition);
    staged.partitions().puts().forEach(put -> GlueLimits.check(put.partition()));

    FormatPlan.Totals totals = staged.totals();
    Map<String, String> statistics =
        totals.statistics().map(BasicStatistics::parameters).orElse(Map.of());
    boolean differs =
        !current.isOurs()
            || !locations
                .committed(definition)
                .withParameters(all -> all.putAll(statistics))
                .equals(current.definition())
            || plan.mustStoreDigest(FileDigest.in(definition.parameters()), totals.files())
            || !staged.partitions().isEmpty()
            || !indexes.isEmpty()
            || !staged.uploads().isEmpty();
    boolean mustRecord = current.history().isUnfinished(export) || !plan.mayBeReplay();
    Outcome outcome = outcome(plan, differs, mustRecord);

    Map<String, String> atCommit = parametersAtCommit(plan, totals);
    TableState begun = plan.state().withWatermarks(staged.watermarks());
    TableWrite write =
        new TableWrite(
            definition.withParameters(
                all -> all.keySet().removeAll(Set.of(StateCodec.FILES, StateCodec.ROWS))),
            begun,
            table ->
                begun
                    .finish(export)
                    .storedIn(
                        locations.committed(table).withParameters(all -> all.putAll(atCommit))),
            current.exists() && (!current.isOurs() || !plan.columns().changes().isEmpty()),
            new TableWrite.Steps(staged.partitions(), indexes, staged.uploads(), staged.obsolete()),
            outcome == Outcome.CREATED ? databaseDescription(plan.request(), findings) : null);

    if (outcome.isChange()) {
      gates.checkLoss(totals.rows());
    }
    Verdict verdict = verdict(plan, staged.entry(), definition, findings);
    if (outcome.isChange()) {
      gates.requireRightRows(verdict, addsToTable(plan, staged));
    }
    List<Change> changes =
        Stream.of(
                plan.changes(),
                totals.changes(),
                indexes.changes().toList(),
                AnnotationDiff.between(current.definition(), definition))
            .flatMap(List::stream)
            .toList();
    TableResult result =
        new TableResult(
            plan.request().name(),
            outcome,
            export.uri(),
            new TableResult.Storage(
                plan.format().name(),
                staged.entry().location(),
                outcome == Outcome.STALE
                    ? current.definition().parameters().get(StateCodec.MANIFEST)
                    : null),
            plan.export().scan().statistics(),
            new TableResult.Changes(
                changes, totals.partitions(), outcome.isChange() ? totals.rows() : RowCounts.NONE),
            verdict.warnings());
    boolean hasNewSettings =
        current.isReplay()
            && !(current.history().hadSettings(export, plan.request().settingsDigest())
                && plan.state().hasGuardsOf(current.state()));
    return new CommitPlan(result, differs || mustRecord || hasNewSettings ? write : null);
  }

  /** The parameters that are true only once the last partition is written. */
  private static Map<String, String> parametersAtCommit(TablePlan plan, FormatPlan.Totals totals) {
    Map<String, String> parameters =
        new TreeMap<>(totals.statistics().map(BasicStatistics::parameters).orElse(Map.of()));
    if (totals.statistics().isEmpty() && totals.rows().after() != null) {
      parameters.put(StateCodec.ROWS, totals.rows().after().toString());
    }
    if (totals.files() != null) {
      parameters.put(StateCodec.FILES, totals.files().toString());
    }
    if (!plan.isLate()) {
      Export export = plan.request().export();
      parameters.put(StateCodec.MANIFEST, export.uri().toString());
      parameters.put(
          StateCodec.EXPORT_ID,
          requireNonNullElse(export.details().id(), export.identity().toString()));
      parameters.put(StateCodec.EXPORTED_AT, export.time().toString());
    }
    GlueLimits.check(parameters);
    return parameters;
  }

  private static Verdict verdict(
      TablePlan plan, FormatPlan.GlueEntry entry, TableDefinition definition, Findings findings) {
    TableRequest request = plan.request();
    warnOfUnfinished(plan.state().history().finish(request.export()), findings);
    if (request.settings().reset() && !request.isOverwrite() && plan.current().exists()) {
      findings.add(Rule.RESET_KEEPS_ROWS, request.name());
    }
    if (expectsLaterFiles(plan)) {
      findings.remove(Rule.LATER_FILE_IN_FOLDER);
    }
    ReadPath path = plan.format().readPath();
    findings.checkReaders(request.settings().rules(), path, request.name());
    return findings.judge(
        request.settings().rules(),
        path,
        Cure.in(
            path == ReadPath.ICEBERG
                ? entry.properties()
                : definition.storage().serdeParameters()));
  }

  private static boolean addsToTable(TablePlan plan, FormatPlan staged) {
    RowCounts rows = staged.totals().rows();
    return plan.changes().stream().anyMatch(change -> change.kind() != Change.Kind.REMOVED)
        || (rows.before() != null && rows.after() != null && rows.after() > rows.before());
  }

  private static Outcome outcome(TablePlan plan, boolean differs, boolean mustRecord) {
    CurrentTable current = plan.current();
    if (plan.state().history().isCreating(plan.request().export())) {
      return Outcome.CREATED;
    }
    if (plan.isSuperseded() && !differs && !current.isReplay()) {
      return Outcome.STALE;
    }
    // A second _SUCCESS for the same files changes nothing, though its version is recorded.
    boolean isNewExport =
        mustRecord && (!plan.hasSameListing() || !current.history().unfinished().isEmpty());
    return differs || isNewExport ? Outcome.UPDATED : Outcome.UNCHANGED;
  }

  private static @Nullable String databaseDescription(TableRequest request, Findings findings) {
    String given = request.export().details().descriptions().get(request.table().source().schema());
    if (given != null && given.length() > GlueLimits.MAX_DESCRIPTION) {
      findings.add(Rule.TEXT_TRUNCATED, "the database's description");
    }
    return given == null ? null : GlueLimits.description(given);
  }

  public static void warnOfUnfinished(ExportHistory history, Findings findings) {
    for (ExportHistory.Unfinished export : history.unfinished()) {
      findings.add(
          Rule.UNFINISHED_EXPORT,
          export.version() == null ? "a folder published by hand" : export.version().uri());
    }
  }

  /** Appends store their files among those of earlier exports, whose delivery may be slower. */
  private static boolean expectsLaterFiles(TablePlan plan) {
    CurrentTable current = plan.current();
    boolean takesAppends =
        current.isOurs()
            && PublishHistory.of(current.definition().parameters(), current.state())
                .last(entry -> entry.export().mode() == WriteMode.APPEND)
                .isPresent();
    return takesAppends || plan.request().export().claims(Export.Claim.FOLLOWED);
  }
}
