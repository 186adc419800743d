package io.gluepublisher.operation.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.Report;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The result of {@code check}: a full plan of one export, and the files that its tables have lost.
 */
public record CheckReport(Report plan, FileCheck files) {
  /** Looks for the files of the plan's tables, and of those that a missing file has failed. */
  public static CheckReport of(RunContext context, S3Uri export, Report plan) {
    List<TableName> planned =
        plan.tables().stream()
            .filter(table -> table.outcome() != Outcome.CREATED)
            .map(TableResult::name)
            .toList();
    List<TableName> failed =
        plan.errors().stream().flatMap(fault -> tableMissingFile(fault).stream()).toList();
    FileCheck files =
        FileCheck.ofNamed(
            context, Stream.concat(planned.stream(), failed.stream()).distinct().toList());
    // A table that has failed already would mostly fail again for the same reason.
    List<PublishException> more =
        files.errors().stream()
            .filter(fault -> failed.stream().noneMatch(name -> name.equals(fault.origin().table())))
            .toList();
    return new CheckReport(
        Report.of(List.of(plan, new Report(List.of(), List.of(), more).withManifest(export))),
        files);
  }

  public boolean differs() {
    // If everything was ignored, as with a mistyped filter, the check has confirmed nothing.
    boolean agrees =
        plan.tables().isEmpty()
            ? plan.ignored().isEmpty()
            : plan.count(Outcome.UNCHANGED) == plan.tables().size();
    return !agrees || !files.faulty().isEmpty();
  }

  /** The faults that say more than that a table has lost a file, which is a finding. */
  public List<PublishException> otherErrors() {
    return plan.errors().stream()
        .filter(fault -> tableMissingFile(fault).filter(files.faulty()::containsKey).isEmpty())
        .toList();
  }

  public ObjectNode json() {
    return plan.json(true, Report.UNLIMITED).setAll(files.json());
  }

  private static Optional<TableName> tableMissingFile(PublishException fault) {
    return fault.code() == ErrorCode.FILE_MISSING
            && fault.origin().table() instanceof TableName name
        ? Optional.of(name)
        : Optional.empty();
  }
}
