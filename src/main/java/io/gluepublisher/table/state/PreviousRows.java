package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.table.CatalogPartition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows were before a publish. An unpartitioned table's location is in its
 * definition.
 *
 * @param areAll the table had no other partitions than these
 * @param partitions the partitions in Glue that the publish changes
 * @param snapshot only for a table that was an Iceberg table already
 */
public record PreviousRows(
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean areAll,
    List<Partition> partitions,
    @Nullable Snapshot snapshot) {
  public static final PreviousRows NONE = new PreviousRows(false, List.of(), null);

  /**
   * One partition.
   *
   * @param location null if there was no such partition
   */
  public record Partition(
      List<String> values,
      @Nullable String location,
      Map<String, String> parameters,
      @Nullable Append append) {
    public static Partition of(CatalogPartition stored, @Nullable Append append) {
      return new Partition(
          stored.values(), stored.storage().location(), stored.parameters(), append);
    }
  }

  /**
   * The files that an append put in a Hive folder and, if they are known, all that were then there.
   */
  public record Append(@JsonSetter(nulls = Nulls.FAIL) FileDigest own, @Nullable FileDigest all) {}

  /**
   * An Iceberg table's ids before the publish, and its snapshot after.
   *
   * @param properties those that a publish manages
   * @param rewritten a file of the earlier snapshot that the export has stored anew
   */
  public record Snapshot(
      @JsonSetter(nulls = Nulls.FAIL) String tableUuid,
      @Nullable Long before,
      @Nullable Long after,
      int schemaId,
      int specId,
      Map<String, String> properties,
      @Nullable String rewritten) {
    Snapshot then(Snapshot later) {
      // A write that adds no snapshot may end on an engine's.
      Long last = Objects.equals(later.before, later.after) ? after : later.after;
      return new Snapshot(
          tableUuid,
          before,
          last,
          schemaId,
          specId,
          properties,
          rewritten != null ? rewritten : later.rewritten);
    }
  }

  /** The same earlier rows, once a later write has to be undone too. */
  public PreviousRows then(PreviousRows later) {
    Snapshot both =
        snapshot == null || later.snapshot == null ? snapshot : snapshot.then(later.snapshot);
    if (areAll) {
      return new PreviousRows(true, partitions, both);
    }
    Map<List<String>, Partition> earliest = new LinkedHashMap<>();
    partitions.forEach(each -> earliest.put(each.values, each));
    // A later write's files are another export's, and may stay in their folder.
    later.partitions.forEach(
        each ->
            earliest.putIfAbsent(
                each.values, new Partition(each.values, each.location, each.parameters, null)));
    return new PreviousRows(later.areAll, List.copyOf(earliest.values()), both);
  }

  public PreviousRows withoutSnapshot() {
    return new PreviousRows(areAll, partitions, null);
  }
}
