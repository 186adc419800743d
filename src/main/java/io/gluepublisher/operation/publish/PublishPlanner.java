package io.gluepublisher.operation.publish;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.glue.GlueIndexes;
import io.gluepublisher.commit.HistoryChange;
import io.gluepublisher.commit.Operation;
import io.gluepublisher.commit.TableWrite;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.format.FileProblem;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.StagedChange;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.format.Verification;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Provenance;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.schema.rules.Verdict;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.WriteMode;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.AdditionalLocations;
import io.gluepublisher.table.plan.AnnotationDiff;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.Gates;
import io.gluepublisher.table.plan.IndexChanges;
import io.gluepublisher.table.plan.OrderedPartition;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.plan.TableDefinitionBuilder;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.History;
import io.gluepublisher.table.state.HistoryEntry;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Stages a planned export, takes it through the gates, and gives its writes and its result. */
record PublishPlanner(
    RunContext context, FormatContext formats, FormatTable table, ExportPlan plan) {
  Operation.Plan run() {
    Findings findings = formats.findings();
    CurrentTable current = plan.current();
    Export export = plan.request().export();
    Gates gates =
        new Gates(
            plan, this::hasLostReplacedFiles, () -> TableFormats.alternatives(plan), findings);
    IndexChanges indexes =
        IndexChanges.of(plan, new GlueIndexes(context.glue(), current.name())::list, findings);
    TableDefinition wanted = new TableDefinitionBuilder(plan, findings).build(indexes);
    StagedChange staged = stage(new TableChange(wanted, plan.state(), plan), gates);
    String location = staged.definition().storage().location();
    AdditionalLocations locations =
        AdditionalLocations.of(
            plan, location, staged.export().snapshotFolders(), table::dataFolders, findings);
    TableDefinition definition = locations.during(staged.definition(), plan.format());
    GlueLimits.check(definition);
    staged.partitions().puts().forEach(put -> GlueLimits.check(put.partition()));

    StagedChange.Totals totals = staged.totals();
    Map<String, String> statistics =
        totals.statistics().map(BasicStatistics::parameters).orElse(Map.of());
    TableDefinition committed =
        locations.committed(definition).withParameters(all -> all.putAll(statistics));
    boolean differs =
        !current.isOurs()
            || !committed.isSameAs(current.definition())
            || plan.mustStoreDigest(FileDigest.in(definition.parameters()), totals.files())
            || !staged.partitions().isEmpty()
            || !indexes.isEmpty()
            || staged.export().changesMetadata();
    History history =
        current.isOurs()
            ? History.of(current.definition().parameters(), current.state())
            : History.EMPTY;
    boolean mustRecord =
        plan.finishesWork() || !plan.mayBeReplay() || history.rollingBack().isPresent();
    Outcome outcome =
        onlyRecounts(totals, indexes) ? Outcome.UNCHANGED : outcome(differs, mustRecord);
    if (outcome.isChange()) {
      gates.checkLoss(totals.rows());
    }
    String description = outcome == Outcome.CREATED ? databaseDescription() : null;
    Verdict verdict = verdict(staged, history);
    if (outcome.isChange()) {
      gates.requireRightRows(verdict, addsToTable(totals.rows()));
    }

    List<Change> changes = new ArrayList<>(plan.changes());
    changes.addAll(totals.changes());
    indexes.changes().forEach(changes::add);
    changes.addAll(AnnotationDiff.between(current.definition(), definition));
    String shown =
        outcome == Outcome.STALE
            ? current.definition().parameters().get(StateCodec.MANIFEST)
            : null;
    RowCounts rows = outcome.isChange() ? totals.rows() : RowCounts.NONE;
    TableResult result =
        new TableResult(
            current.name(),
            outcome,
            export.uri(),
            new TableResult.Storage(plan.format(), location, shown),
            plan.scan().statistics(),
            new TableResult.Changes(changes, totals.partitions(), rows),
            verdict.warnings());
    boolean hasNewSettings =
        current.isReplay()
            && !(current.order().hadSettings(export, plan.request().settingsDigest())
                && plan.state().hasGuardsOf(current.state()));
    if (!differs && !mustRecord && !hasNewSettings) {
      return new Operation.Plan(result, null);
    }

    TableState begun = plan.state().withWatermarks(staged.watermarks());
    Instant now = context.clock().now().truncatedTo(ChronoUnit.MILLIS);
    Map<String, String> atCommit = parametersAtCommit(outcome, now);
    UnaryOperator<TableDefinition> commit =
        leased ->
            begun
                .finish(export)
                .storedIn(locations.committed(leased).withParameters(all -> all.putAll(atCommit)));
    boolean archives =
        current.exists() && (!current.isOurs() || !plan.columns().changes().isEmpty());
    TableWrite write =
        new TableWrite(
            current,
            staged.withDefinition(definition),
            begun,
            commit,
            indexes,
            HistoryChange.none(history),
            new TableWrite.Options(
                Provenance.of(export, plan.settings()), archives, description, null));
    UndoPlanner undo =
        new UndoPlanner(
            context.undoStore(current.name(), definition), plan, write, context.caller());
    return new Operation.Plan(
        result,
        write.with(
            plan.request().isStreamed() ? undo.streaming(result, now) : undo.adding(result, now)));
  }

  private StagedChange stage(TableChange change, Gates gates) {
    try {
      return TableFormats.stage(formats, plan.current(), table, change);
    } catch (ExportRejectedException e) {
      // The way out of this fault would only lead to that refusal.
      gates.requireReadableFiles();
      throw e;
    }
  }

  private boolean hasLostReplacedFiles() {
    Set<List<String>> replaced =
        plan.partitions().stream().map(OrderedPartition::canonicalValues).collect(toSet());
    Verification files = TableFormats.verify(formats, plan.current());
    return files.problems(FileProblem.Kind.MISSING, FileProblem.Kind.REWRITTEN).stream()
        .map(FileProblem::values)
        .anyMatch(
            values ->
                plan.request().isOverwrite()
                    || values.isEmpty()
                    || replaced.contains(plan.export().canonical(values).orElse(null)));
  }

  private Map<String, String> parametersAtCommit(Outcome outcome, Instant now) {
    Map<String, String> parameters = new TreeMap<>();
    if (!plan.isLate()) {
      parameters.putAll(
          HistoryEntry.Source.of(plan.request().export(), plan.request().mode()).parameters());
    }
    if (outcome.isChange()) {
      parameters.put(StateCodec.PUBLISHED_AT, now.truncatedTo(ChronoUnit.SECONDS).toString());
    }
    GlueLimits.check(parameters);
    return parameters;
  }

  private Verdict verdict(StagedChange staged, History history) {
    TableRequest request = plan.request();
    Findings findings = formats.findings();
    plan.state().order().finish(request.export()).warnOfUnfinished(findings);
    if (request.settings().reset() && !request.isOverwrite() && plan.current().exists()) {
      findings.add(Rule.RESET_KEEPS_ROWS, request.name());
    }
    // Appends store their files among those of earlier exports, whose delivery may be slower.
    if (request.export().claims(Export.Claim.FOLLOWED)
        || history.last(entry -> entry.export().mode() == WriteMode.APPEND).isPresent()) {
      findings.remove(Rule.LATER_FILE_IN_FOLDER);
    }
    findings.checkReaders(request.settings().rules(), plan.format(), request.name());
    return findings.judge(request.settings().rules(), plan.format(), staged.export().cures());
  }

  private boolean addsToTable(RowCounts rows) {
    return plan.changes().stream().anyMatch(change -> change.kind() != Change.Kind.REMOVED)
        || (rows.before() != null && rows.after() != null && rows.after() > rows.before());
  }

  private Outcome outcome(boolean differs, boolean mustRecord) {
    CurrentTable current = plan.current();
    if (plan.state().order().isCreating(plan.request().export())) {
      return Outcome.CREATED;
    }
    if (plan.isSuperseded() && !differs && !current.isReplay()) {
      return Outcome.STALE;
    }
    // A second _SUCCESS for the same files changes nothing, though its version is recorded.
    boolean isNewExport =
        mustRecord && (!plan.hasSameListing() || !current.order().unfinished().isEmpty());
    return differs || isNewExport ? Outcome.UPDATED : Outcome.UNCHANGED;
  }

  private @Nullable String databaseDescription() {
    TableRequest request = plan.request();
    String given = request.export().details().descriptions().get(request.table().source().schema());
    if (given != null && given.length() > GlueLimits.MAX_DESCRIPTION) {
      formats.findings().add(Rule.TEXT_TRUNCATED, "the database's description");
    }
    return given == null ? null : GlueLimits.description(given);
  }

  /** A stream leaves the table's statistics to a scan. Storing them is no change to announce. */
  private boolean onlyRecounts(StagedChange.Totals totals, IndexChanges indexes) {
    return plan.settings().streams()
        && !plan.settings().reset()
        && plan.request().export().isByHand()
        && plan.request().isOverwrite()
        && plan.current().isOurs()
        && plan.current().order().unfinished().isEmpty()
        && plan.export().isPartitioned()
        && totals.partitions().total() == 0
        && totals.changes().isEmpty()
        && plan.changes().isEmpty()
        && indexes.isEmpty();
  }
}
