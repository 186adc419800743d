package io.gluepublisher.table.plan;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.config.Settings;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.report.Outcome;
import io.gluepublisher.report.TableResult;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.PathDates;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.IcebergParameters;
import io.gluepublisher.table.state.PublishedTable;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableOrder;
import io.gluepublisher.table.state.TableState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What the catalog alone says of an export, before any file is read. */
public sealed interface Precheck permits Precheck.Done, CurrentTable {
  /** The export is unchanged, stale or skipped. */
  record Done(TableResult result) implements Precheck {}

  static Precheck of(TableRequest request, @Nullable CatalogTable table) {
    Settings settings = request.settings();
    Export export = request.export();
    TableState initial =
        TableState.initial(formatWithoutState(request, table), request.table().source());
    if (table == null) {
      return CurrentTable.of(request.name(), null, initial, false, false);
    }
    TableState state = StateCodec.tableState(table.parameters()).orElse(null);
    if (state == null) {
      return settings.skipExisting()
          ? done(request, table, initial, Outcome.SKIPPED)
          : takenOver(request, table, initial);
    }
    TableOrder order = state.order();
    boolean isSameSource =
        request.isFromCatalog() || state.source().isSameAs(request.table().source());
    if (!isSameSource && !settings.reset()) {
      throw ErrorCode.NAME_COLLISION.reject(
          "the name belongs to the source table %s, and %s resolves to it too. Tell them apart in"
              + " the name patterns, or publish with reset to hand the name over.",
          state.source(), request.table().source());
    }
    boolean resets = settings.reset() && !(isSameSource && order.isResetTo(export));
    boolean isReplay = !resets && order.isReplay(export);
    boolean converts =
        request.isOverwrite() && !order.isLate(export) && request.convertsFrom(state.format());
    if (!resets && (order.isStale(export) || order.isRolledBack(export))) {
      return done(request, table, state, Outcome.STALE);
    }
    boolean hadSettings = order.hadSettings(export, request.settingsDigest());
    if (isReplay && hadSettings && !settings.force() && !settings.reset() && !converts) {
      return done(request, table, state, Outcome.UNCHANGED);
    }
    boolean finishesWork =
        order.isUnfinished(export) || (request.isOverwrite() && !order.unfinished().isEmpty());
    if (settings.skipExisting() && !finishesWork) {
      return done(request, table, state, Outcome.SKIPPED);
    }
    Ownership.requireUpdatable(table, state.format());
    if (!settings.reset()) {
      Ownership.requireAllowedSource(table, request.allowed());
      if (!isReplay && !order.isUnfinished(export)) {
        requireNoOldRun(request, new PublishedTable(request.name(), table, state));
      }
    }
    return CurrentTable.of(
        request.name(),
        table,
        resets ? state.withOrder(order.resetTo(export)) : state,
        true,
        isReplay);
  }

  /** An old night that is run again is stored last, and only its path shows that it is old. */
  private static void requireNoOldRun(TableRequest request, PublishedTable table) {
    Export export = request.export();
    String newest = table.manifest();
    boolean isStoredLater =
        export.time().isAfter(requireNonNullElse(table.exportedAt(), Instant.MIN));
    if (request.isOverwrite()
        && !export.claims(Export.Claim.TIME)
        && isStoredLater
        && newest != null
        && PathDates.isEarlierRun(export.uri().toString(), newest)) {
      throw ErrorCode.OLD_EXPORT_REFUSED.reject(
          "%s was stored after %s, which the table shows, but its path has the earlier date. Give it a manifest with exported_at or, to replace the newer rows, publish it with reset.",
          export.uri(), newest);
    }
  }

  /** A table that points into its own metadata folder is the product's, and has lost its state. */
  private static TableFormat formatWithoutState(
      TableRequest request, @Nullable CatalogTable table) {
    if (table == null
        || !request.settings().reset()
        || !request.isOverwrite()
        || !request.isInMetadataFolder(table.definition().storage().location())) {
      return TableFormat.HIVE;
    }
    if (table.definition().storage().format().isSymlink()) {
      return TableFormat.SYMLINK;
    }
    return table.parameters().containsKey(IcebergParameters.METADATA_LOCATION)
            || "iceberg".equalsIgnoreCase(table.parameters().get(IcebergParameters.TABLE_TYPE))
        ? TableFormat.ICEBERG
        : TableFormat.HIVE;
  }

  private static CurrentTable takenOver(
      TableRequest request, CatalogTable table, TableState initial) {
    Ownership.requireUpdatable(table, initial.format());
    if (initial.format().pointsAtFolders()) {
      Ownership.requirePlainParquet(table);
      Ownership.requireSameFiles(table, request);
    }
    // A new epoch voids any partition watermarks from before the table's state was removed.
    int hash = Export.hash(request.export().identity() + table.version()).hashCode();
    TableOrder order = TableOrder.empty(Math.floorMod(hash, 1 << 30));
    if (request.settings().reset()) {
      order = order.resetTo(request.export());
    }
    return CurrentTable.of(request.name(), table, initial.withOrder(order), false, false);
  }

  /** The result for a table that stays as it is. */
  static Done done(TableRequest request, CatalogTable table, TableState state, Outcome outcome) {
    boolean isWholeTable =
        outcome == Outcome.UNCHANGED
            && request.isOverwrite()
            && !state.order().isLate(request.export());
    Findings findings = new Findings();
    state.order().warnOfUnfinished(findings);
    if (state.order().isRolledBack(request.export())) {
      findings.add(Rule.ROLLED_BACK, request.export().uri());
    }
    return new Done(
        new TableResult(
            request.name(),
            outcome,
            request.export().uri(),
            new TableResult.Storage(
                state.format(),
                table.definition().storage().location(),
                outcome == Outcome.STALE ? table.parameters().get(StateCodec.MANIFEST) : null),
            BasicStatistics.in(table.parameters()).filter(unused -> isWholeTable).orElse(null),
            TableResult.Changes.NONE,
            findings.texts(request.settings().rules())));
  }
}
