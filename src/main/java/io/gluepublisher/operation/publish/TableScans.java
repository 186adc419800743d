package io.gluepublisher.operation.publish;

import io.gluepublisher.aws.s3.ObjectListing;
import io.gluepublisher.config.SourceFilter;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.operation.RunContext;
import io.gluepublisher.scan.FooterStore;
import io.gluepublisher.scan.ScanOptions;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.scan.TableScanner;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.source.export.IgnoredObject;
import io.gluepublisher.table.plan.CurrentTable;
import io.gluepublisher.table.state.StateCodec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The scans of one table of an export, kept for further attempts and for its second name. */
final class TableScans {
  private record Scanned(TableScan scan, Findings findings) {}

  private final RunContext context;
  private final Map<ScanOptions, Scanned> byOptions = new HashMap<>();

  private @Nullable FooterStore footers;

  /** Only the first scan can use it. */
  private @Nullable ObjectListing begun;

  TableScans(RunContext context, @Nullable ObjectListing begun) {
    this.context = context;
    this.begun = begun;
  }

  /** The scan, with its warnings added to the table's. */
  TableScan of(TableRequest request, ScanOptions options, CurrentTable current, Findings findings) {
    if (footers == null) {
      boolean isRepublished =
          !current.isReplay()
              && request
                  .export()
                  .uri()
                  .toString()
                  .equals(current.definition().parameters().get(StateCodec.MANIFEST));
      footers = new FooterStore(context.aws(), request, isRepublished);
    }
    FooterStore store = footers;
    Scanned scanned =
        byOptions.computeIfAbsent(
            options,
            unused -> {
              Findings own = new Findings();
              return new Scanned(
                  new TableScanner(
                          context.aws(), request, options, current.order().latest(), store, own)
                      .listing(begun)
                      .scan(),
                  own);
            });
    begun = null;
    findings.addAll(scanned.findings);
    return scanned.scan;
  }

  /** Called once the table is published under all its names. */
  void afterCommit() {
    Optional.ofNullable(footers).ifPresent(FooterStore::afterCommit);
  }

  /** Called after a fault. A run that is out of time leaves its footers for the retry. */
  void afterFault() {
    Optional.ofNullable(footers)
        .filter(unused -> context.deadline().isNear())
        .ifPresent(FooterStore::saveProgress);
  }

  /** The names in {@code exclude_columns} that the files turned out not to have. */
  List<IgnoredObject> mistakes(TableRequest request) {
    return byOptions.values().stream()
        .map(Scanned::scan)
        .filter(scan -> !scan.isEmpty())
        .limit(1)
        .flatMap(
            scan ->
                request.exclusions().namedInSettings().stream()
                    .filter(
                        path ->
                            scan.schemas().stream()
                                .flatMap(file -> file.schema().paths())
                                .noneMatch(path::equals)))
        .map(
            path ->
                new IgnoredObject(
                    request.export().uri(),
                    "exclude_columns has '%s.%s', which is no schema.table.column of this export"
                        .formatted(SourceFilter.nameOf(request.table().source()), path)))
        .toList();
  }
}
