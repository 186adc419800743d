package io.gluepublisher.operation.publish;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.report.Report;
import io.gluepublisher.table.state.PublishedTable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Tells by a dry run of each route's scan which tables would refuse their new files. */
public final class HeldBackTables implements Predicate<PublishedTable> {
  private final RunContext context;
  private final Map<S3Uri, Report> scans = new HashMap<>();

  public HeldBackTables(RunContext context) {
    this.context = context;
  }

  @Override
  public synchronized boolean test(PublishedTable table) {
    S3Uri route = requireNonNull(context.forTable(table).settings().route()).location();
    ExportPublisher dryRun = new ExportPublisher(context.asDryRun(), part -> {});
    return isRefused(
        table, scans.computeIfAbsent(route, own -> dryRun.publish(new Trigger.Schedule(own))));
  }

  /** A scan that has a result for the table, and no fault, has taken its files, or will. */
  static boolean isRefused(PublishedTable table, Report scan) {
    return scan.tables().stream().noneMatch(result -> result.name().equals(table.name()))
        || scan.errors().stream().anyMatch(fault -> table.name().equals(fault.origin().table()));
  }
}
