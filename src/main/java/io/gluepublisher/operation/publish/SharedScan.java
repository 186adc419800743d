package io.gluepublisher.operation.publish;

import io.gluepublisher.aws.glue.GlueDatabases;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.UnexpectedErrors;
import io.gluepublisher.format.TableFormats;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.scan.FooterStore;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScanner;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.GlueLimits;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.plan.Precheck;
import io.gluepublisher.table.state.PublishedTable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Spreads the footer reads of an export's large tables over several invocations. Each saves its
 * share as a scan's progress, where the table's one committer finds it. Nothing here writes to
 * Glue.
 */
public final class SharedScan {
  /** A smaller table's footers are read in about the time that another invocation takes. */
  private static final int MIN_FILES = 5_000;

  private static final int FILES_PER_PAGE = 1_000;

  /** Every shard lists each of these tables. */
  private static final int MAX_TABLES = 100;

  private record Sized(TableSelector.Selected table, int files) {}

  /** The first of a table's names that needs a scan, under which the committer looks. */
  private record Pending(TableRequest request, CurrentTable current) {}

  private final RunContext context;
  private final List<TableSelector.Selected> tables;
  private final GlueDatabases databases;

  private SharedScan(RunContext context, Export export) {
    this.context = context;
    this.tables =
        TableSelector.select(export, context.settings(), context.allowedFor(export.uri()));
    this.databases = new GlueDatabases(context.glue());
  }

  /** Empty if no footer could be saved, in which case the export is not even read. */
  public static Optional<SharedScan> of(RunContext context, Trigger trigger) {
    RunContext routed = context.requireRoute(trigger.uri());
    return routed.settings().metadataLocation() != null
            && !routed.settings().dryRun()
            && new ExportLoader(routed).load(trigger) instanceof Export export
        ? Optional.of(new SharedScan(routed, export))
        : Optional.empty();
  }

  /** The ids of the large tables that a publish would scan, the largest first. */
  public List<String> largeTables() {
    List<TableSelector.Selected> large =
        context
            .executor()
            .map(tables, table -> new Sized(table, countFiles(table.table())))
            .stream()
            .filter(sized -> sized.files >= MIN_FILES)
            .sorted(Comparator.comparingInt(Sized::files).reversed())
            .map(Sized::table)
            .toList();
    return context.executor().map(large, context.settings().jobs(), this::idIfPending).stream()
        .flatMap(Optional::stream)
        .limit(MAX_TABLES)
        .toList();
  }

  /** Reads and saves this shard's share of these tables' footers, and gives the tables' faults. */
  public List<PublishException> readShare(Set<String> ids) {
    return context
        .executor()
        .map(
            tables.stream().filter(table -> ids.contains(idOf(table))).toList(),
            context.settings().jobs(),
            this::tryShare)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** A hash, as a name can be long and a state's data cannot. */
  private static String idOf(TableSelector.Selected table) {
    return Export.hash(table.names().get(0).name().toString()).toString();
  }

  /** A folder is counted only as far as is needed to call it large. */
  private int countFiles(ExportTable table) {
    if (table.contents() instanceof TableContents.Listed listed) {
      return listed.files().size();
    }
    if (table.contents() instanceof TableContents.Found found) {
      return found.candidates().size();
    }
    if (table.contents() instanceof TableContents.NoFiles) {
      return 0;
    }
    // One table's fault is its committer's to report, and must not hide the other tables.
    return UnexpectedErrors.catching(
        () -> context.storage().listing(table.location()).next(MIN_FILES / FILES_PER_PAGE).size(),
        fault -> 0);
  }

  private Optional<String> idIfPending(TableSelector.Selected table) {
    return UnexpectedErrors.catching(
        () -> pending(table).map(unused -> idOf(table)), fault -> Optional.empty());
  }

  private Optional<Pending> pending(TableSelector.Selected selected) {
    for (TableRequest request : selected.names()) {
      context.deadline().check();
      GlueLimits.check(request.name());
      CatalogTable table =
          databases
              .lookUp(request.name())
              .map(found -> context.recovered(request.name(), found))
              .orElse(null);
      Optional.ofNullable(table)
          .flatMap(found -> PublishedTable.of(request.name(), found))
          .ifPresent(published -> PublishOperation.requireSameRoute(context, request, published));
      if (Precheck.of(request, table, TableFormats.of(request, table))
          instanceof CurrentTable current) {
        return Optional.of(
            new Pending(request.remembering(current.state().columns().excluded()), current));
      }
    }
    return Optional.empty();
  }

  private Optional<PublishException> tryShare(TableSelector.Selected table) {
    return UnexpectedErrors.faultOf(
        () -> pending(table).ifPresent(found -> read(found.request, found.current)));
  }

  private void read(TableRequest request, CurrentTable current) {
    ScanOptions options = TableFormats.toScanFor(request, current).scanOptions();
    FooterStore footers = new FooterStore(context.aws(), request, false);
    try {
      new TableScanner(
              context.aws(), request, options, current.order().latest(), footers, new Findings())
          .readShare(context.settings().shard());
    } finally {
      footers.saveProgress();
    }
  }
}
