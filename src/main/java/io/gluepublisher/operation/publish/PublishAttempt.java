package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.commit.Operation;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.format.FormatContext;
import io.gluepublisher.format.FormatTable;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.table.TableName;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.ForeignPartitions;
import io.gluepublisher.table.plan.PartitionedScan;
import io.gluepublisher.table.plan.Planner;
import io.gluepublisher.table.plan.Precheck;
import io.gluepublisher.table.plan.RenameCheck;
import io.gluepublisher.table.state.PublishedTable;
import java.util.Optional;

/**
 * Plans requests against one reading of a table.
 *
 * @param earlier the table or, if it is new, the one that it follows
 * @param notes the findings that every plan starts with
 */
record PublishAttempt(
    RunContext context,
    PublishOperation.Shared shared,
    TableScans scans,
    CurrentTable inGlue,
    Optional<PublishedTable> earlier,
    boolean startsAgain,
    Findings notes) {
  /** The table in the format that it has. */
  FormatTable open() {
    return TableFormats.open(formatsWith(notes), inGlue);
  }

  private FormatContext formatsWith(Findings findings) {
    return new FormatContext(
        context.aws(),
        context.settings().metadataFoldersOf(inGlue.name()).orElse(null),
        shared.listings(),
        findings,
        startsAgain);
  }

  Operation.Plan plan(TableRequest request) {
    Findings findings = new Findings();
    findings.addAll(notes);
    FormatContext formats = formatsWith(findings);
    TableFormats.Choice choice =
        TableFormats.choose(
            formats, request, inGlue, format -> scans.of(request, format, inGlue, findings));
    FormatTable opened = TableFormats.open(formats, inGlue, choice.format());
    CurrentTable current = inGlue.withSchema(opened.schema());
    PartitionedScan export =
        PartitionedScan.of(request, choice.format(), current, choice.scan(), findings);
    current = current.withWatermarks(opened.watermarks(request, export));
    export.requireOneReading(request, current.watermarks()::containsKey);
    ForeignPartitions foreign = new ForeignPartitions(request, current, export);
    if (foreign.matter()) {
      foreign.requireSpelled(open().partitionFolders(values -> true));
    }
    if (!inGlue.exists()) {
      for (TableName other : shared.locations().readersOf(request, choice.scan())) {
        findings.add(Rule.LOCATION_SHARED, choice.scan().root(), other.toString());
      }
    }
    ExportPlan plan =
        Planner.plan(request, choice.format(), current, export, findings).orElse(null);
    if (plan == null) {
      return stale(request);
    }
    RenameCheck.requireNone(
        plan, inGlue.exists() ? current : earlier.map(CurrentTable::of).orElse(null));
    return new PublishPlanner(context, formats, opened, plan).run();
  }

  Operation.Plan stale(TableRequest request) {
    return new Operation.Plan(
        Precheck.done(request, requireNonNull(inGlue.table()), inGlue.state(), Outcome.STALE)
            .result(),
        null);
  }
}
