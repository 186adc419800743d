package io.gluepublisher.table.plan;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.config.SchemaPolicy;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.SchemaDiff;
import io.gluepublisher.schema.SchemaMerger;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.state.ColumnState;
import io.gluepublisher.table.state.TableOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the export's columns with those of the table that still have rows. */
record ColumnPlanner(
    TableRequest request,
    TableFormat format,
    CurrentTable current,
    PartitionedScan export,
    Findings findings) {

  /** Plans the columns, given the table's history with this export begun. */
  ColumnPlan plan(TableOrder order) {
    Set<String> keys = Set.copyOf(export.keys().names());
    ColumnExclusions exclusions = request.exclusions();
    for (String key : Lists.concat(export.scan().keys(), keys)) {
      if (exclusions.excludes(key)) {
        throw ErrorCode.SETTING_INVALID.reject(
            "the partition key %s is excluded, but cannot be left out. Narrow exclude_columns and, if the table remembers it, name it in restore_columns.",
            key);
      }
    }
    HiddenColumns hidden = new HiddenColumns(request, current, export.scan());
    boolean restores = hidden.restoresOverOlderFiles();
    Struct before = current.columns();
    Predicate<String> isWanted = name -> !keys.contains(name);
    List<ExportColumns.FileColumns> samples =
        ExportColumns.samples(request, export.scan(), isWanted, findings);
    if (export.scan().statistics().rows() == 0) {
      samples =
          ExportColumns.withoutGuesses(samples, current.hasNoRows() ? Struct.EMPTY : surviving());
    }
    Struct own =
        export.scan().isEmpty()
            ? exclusions.without(
                ExportColumns.ofEmpty(request, current, export.scan().grace(), findings)
                    .filter(isWanted))
            : ExportColumns.merged(
                samples, ExportColumns.orSeparate(request.table(), export.scan()), findings);
    if (!samples.isEmpty()) {
      ExportColumns.compareWithSource(own, request, findings);
    }
    Struct surviving = current.hasNoRows() ? surviving().withTypesOf(own) : surviving();
    Struct merged = merged(surviving, own, samples);
    if (format.canRetypeNulls() || samples.isEmpty()) {
      BiPredicate<Type, Boolean> canBorrow =
          samples.isEmpty() ? (type, isNested) -> true : NullTypeCheck::canBorrow;
      merged = SchemaMerger.resolveNullTypes(merged, exclusions.without(before), canBorrow);
      merged =
          SchemaMerger.resolveNullTypes(
              merged, exclusions.without(ExportColumns.declared(request)), canBorrow);
    } else if (current.keepsRowsAfter(request)) {
      // The files that stay were committed under the wider integer, which Iceberg cannot narrow.
      merged =
          SchemaMerger.resolveNullTypes(
              merged,
              exclusions.without(before),
              (type, isNested) -> type == Type.Primitive.BIGINT);
    }
    Struct after =
        request.settings().schemaChanges() == SchemaPolicy.ANY ? merged : inOrderOf(before, merged);
    new NullTypeCheck(
            format, export.scan().files().findFirst().orElse(export.scan().root()), findings)
        .check(surviving, after);
    samples.forEach(
        sample ->
            new NullTypeCheck(format, sample.file(), findings).check(sample.columns(), after));
    List<Change> changes =
        new ArrayList<>(current.exists() ? SchemaDiff.between(before, after) : List.of());
    if (current.exists() && !export.keys().equals(current.keys())) {
      changes.add(Change.of("partition keys", current.keys().fields(), export.keys().fields()));
    }
    // Excluding a column is no change that an export makes.
    List<Change> removals = SchemaDiff.between(before, exclusions.without(before));
    Stream<S3Uri> differing =
        samples.stream()
            .filter(sample -> !SchemaDiff.isAdditive(sample.columns(), before))
            .map(ExportColumns.FileColumns::file);
    request
        .settings()
        .schemaChanges()
        .check(
            Lists.without(changes, removals::contains),
            () ->
                Stream.concat(differing, export.scan().files())
                    .findFirst()
                    .orElse(export.scan().root()));
    new ColumnChecks(request, current, export, findings).check(own, after);
    // Engines misread a partition's older column list unless the table's has only grown since.
    boolean partitionsBehind =
        current.state().columns().partitionsBehind()
            || restores
            || !removals.isEmpty()
            || changes.stream()
                .anyMatch(change -> request.isOverwrite() || change.kind() == Change.Kind.TYPED);
    ColumnState state =
        new ColumnState(
            exactTypes(after),
            lastSeen(after, own, order),
            format.hasGluePartitions() ? List.of() : export.keys().names(),
            partitionsBehind,
            hidden.remembered());
    return new ColumnPlan(after, own, changes, state);
  }

  /** The table's columns that still have rows after this export. */
  private Struct surviving() {
    Instant exportedAt = timeOf(request.export().order().watermark());
    Predicate<String> hasNewerRows =
        name -> current.isNewerThan(request) && !lastSeen(name).isBefore(exportedAt);
    Struct kept =
        current.columns().filter(name -> !request.isOverwrite() || hasNewerRows.test(name));
    return request.exclusions().without(kept);
  }

  private Instant lastSeen(String column) {
    Instant latest = timeOf(current.order().latest());
    return current.state().columns().lastSeen().getOrDefault(column, latest);
  }

  private static Instant timeOf(@Nullable ExportVersion version) {
    return version == null ? Instant.MIN : version.exportedAt();
  }

  private Struct merged(Struct surviving, Struct own, List<ExportColumns.FileColumns> samples) {
    try {
      return SchemaMerger.columns(surviving, own, path -> findings.add(Rule.TYPE_WIDENED, path));
    } catch (SchemaMerger.Conflict conflict) {
      String remedy =
          "Export it with the table's type, or replace the whole table with a newer overwrite.";
      ExportColumns.requireCompatible(samples, surviving, "the table", remedy);
      throw conflict.between("the table", "the export", remedy);
    }
  }

  /** Engines match columns by name, so under schema_changes the table keeps its own order. */
  private static Struct inOrderOf(Struct before, Struct after) {
    Map<String, Type> ordered = before.filter(after.byName()::containsKey).byName();
    ordered.putAll(after.byName());
    return Struct.of(ordered);
  }

  /** The types that could not be read back from the format's schema. */
  private Map<String, Type> exactTypes(Struct after) {
    Map<String, Type> exact = new TreeMap<>();
    after.fields().forEach(column -> exact.put(column.name(), column.type()));
    exact.putAll(export.keys().byName());
    exact
        .values()
        .removeIf(
            type -> HiveTypes.toGlueType(type).map(format::storedType).equals(Optional.of(type)));
    return exact;
  }

  private Map<String, Instant> lastSeen(Struct after, Struct own, TableOrder order) {
    Map<String, Type> earlier = surviving().byName();
    Map<String, Type> exported = own.byName();
    Map<String, Instant> lastSeen = new TreeMap<>();
    for (Field column : after.fields()) {
      // Nulls say nothing of a column's type, so they do not keep an older export's type alive.
      Type given = exported.get(column.name());
      boolean isGiven =
          given != null
              && (given != Type.Primitive.VOID
                  || !earlier.containsKey(column.name())
                  || column.type() == given);
      Instant before = earlier.containsKey(column.name()) ? lastSeen(column.name()) : Instant.MIN;
      Instant now = timeOf(isGiven ? request.export().order().watermark() : null);
      Instant seen = now.isAfter(before) ? now : before;
      if (seen.isBefore(timeOf(order.latest()))) {
        lastSeen.put(column.name(), seen);
      }
    }
    return lastSeen;
  }
}
