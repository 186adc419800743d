package io.gluepublisher.table.plan;

import io.gluepublisher.common.Lists;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.scan.FileLayout;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.TableFormat;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A scan under the typed partition keys that the table has after this export.
 *
 * @param nullsAsText the values that partitions would have if their folders' words for null were
 *     text, where those differ and fit the keys
 */
public record PartitionedScan(
    TableScan scan, Struct keys, List<ExportPartition> partitions, List<List<String>> nullsAsText) {
  private static final int MAX_SPELLINGS = 64;

  public static PartitionedScan of(
      TableRequest request,
      TableFormat format,
      CurrentTable current,
      TableScan found,
      Findings findings) {
    // A key that has a suffix in the table is still the folder's own.
    boolean hasOwnKey =
        Lists.last(found.keys(), 1).stream()
            .anyMatch(
                key ->
                    current.keys().names().size() == found.keys().size()
                        && current.keys().names().contains(key + PartitionKeys.SUFFIX));
    TableScan scan =
        request.isOverwrite() || hasOwnKey ? found : found.underKeys(current.keys().names());
    Struct keys = new PartitionKeys(request, current, scan, findings).resolve();
    FolderValues meanings = new FolderValues(request, format, scan.keys(), findings);
    requireCompatible(keys, request, current);
    boolean emptiesTable =
        keys.fields().isEmpty() && (request.mode().replaces() || !current.exists());

    List<List<String>> nullsAsText = new ArrayList<>();
    Map<List<String>, ExportPartition> partitions = new LinkedHashMap<>();
    for (PartitionSummary summary :
        scan.isEmpty() && !emptiesTable ? List.<PartitionSummary>of() : scan.partitions()) {
      ExportPartition partition = typed(summary, keys, meanings, findings);
      partitions.merge(
          partition.canonicalValues(), partition, (first, second) -> merged(first, second, format));
      if (partition.values().contains(PartitionValues.NULL) && !summary.values().contains("")) {
        canonical(summary.values(), keys)
            .filter(text -> !text.equals(partition.canonicalValues()))
            .ifPresent(nullsAsText::add);
      }
    }
    return new PartitionedScan(
        scan, keys, List.copyOf(partitions.values()), List.copyOf(nullsAsText));
  }

  /** Folders that all mean null can be joined in a list of files. */
  private static ExportPartition merged(
      ExportPartition first, ExportPartition second, TableFormat format) {
    PartitionSummary one = first.summary();
    PartitionSummary other = second.summary();
    if (!first.values().contains(PartitionValues.NULL)) {
      throw FileLayout.oneValueTwice(one.folder(), other.folder());
    }
    if (format.pointsAtFolders()) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "%s and %s both mean null, by their writer or by null_partition_values, but a Hive partition reads one"
              + " folder. Put their files in one folder, or use table_format=symlink or iceberg.",
          one.folder(), other.folder());
    }
    return new ExportPartition(
        first.values(),
        first.canonicalValues(),
        new PartitionSummary(
            one.values(),
            one.folder(),
            null,
            Lists.concat(one.files(), other.files()),
            Lists.concat(one.strays(), other.strays()),
            PartitionSummary.worst(Stream.of(one.fault(), other.fault())).orElse(null)));
  }

  /**
   * Refuses a partial export if the table has one of its null partitions under the folder's text.
   * That partition would stay beside the new one, with old or repeated rows.
   */
  public void requireOneReading(TableRequest request, Predicate<List<String>> isInTable) {
    for (List<String> values : nullsAsText) {
      if (!request.isOverwrite() && isInTable.test(values)) {
        throw ErrorCode.SCHEMA_CONFLICT.reject(
            "the table has the partition %s as text, which is null in this export, by its writer or by null_partition_values. Only an overwrite can change that.",
            values);
      }
    }
  }

  private static void requireCompatible(Struct keys, TableRequest request, CurrentTable current) {
    if (!current.exists() || keys.equals(current.keys())) {
      return;
    }
    if (request.isFromCatalog()
        && !PartitionKeys.inFolders(keys.names())
            .equals(PartitionKeys.inFolders(current.keys().names()))) {
      throw ErrorCode.LAYOUT_INVALID.reject(
          "the folders of %s have the partition keys %s, but the table has %s, which catalog_tables keeps. Correct the table or the folders.",
          request.table().location(), keys.names(), current.keys().names());
    }
    if (!request.isOverwrite()) {
      throw ErrorCode.SCHEMA_CONFLICT.reject(
          "the export's partition keys are %s, but the table's are %s. Only an overwrite can change"
              + " them.",
          keys.fields(), current.keys().fields());
    }
    if (current.isNewerThan(request) && !keys.names().equals(current.keys().names())) {
      throw ErrorCode.SCHEMA_CONFLICT.reject(
          "the export's partition keys are %s, but newer exports have rows under %s. Publish it"
              + " with reset to discard those.",
          keys.fields(), current.keys().fields());
    }
  }

  private static ExportPartition typed(
      PartitionSummary summary, Struct keys, FolderValues meanings, Findings findings) {
    List<String> values = new ArrayList<>();
    List<String> canonicalValues = new ArrayList<>();
    for (Field key : keys.fields()) {
      String inFolder = summary.values().get(values.size());
      String value = meanings.of(summary, values.size(), key);
      String canonical =
          PartitionValues.canonical(value, key.type())
              .orElseThrow(
                  () ->
                      ErrorCode.LAYOUT_INVALID.reject(
                          "%s has the value '%s', which does not fit the partition key %s. Rename"
                              + " the folder; or declare the key as string, in partition_keys or"
                              + " partition_key_types; or, if the value means null, add it to"
                              + " null_partition_values.",
                          summary.folder(), inFolder, key));
      canonicalValues.add(canonical);
      values.add(
          PartitionValues.storedForms(canonical, key.type()).contains(value) ? value : canonical);
      if (value.equals(PartitionValues.NULL) && key.type() != Primitive.STRING) {
        findings.add(Rule.NULL_IN_TYPED_KEY, key.name());
      }
    }
    return new ExportPartition(List.copyOf(values), List.copyOf(canonicalValues), summary);
  }

  /** The canonical form of a Glue partition's values. Empty if they do not fit these keys. */
  public Optional<List<String>> canonical(List<String> values) {
    return canonical(values, keys);
  }

  public static Optional<List<String>> canonical(List<String> values, Struct keys) {
    List<String> canonical = new ArrayList<>();
    for (int i = 0; i < Math.min(values.size(), keys.fields().size()); i++) {
      PartitionValues.canonical(values.get(i), keys.fields().get(i).type())
          .ifPresent(canonical::add);
    }
    return Optional.of(canonical)
        .filter(all -> all.size() == values.size() && all.size() == keys.fields().size());
  }

  /** Every spelling under which Glue may have stored a partition's values. */
  public List<List<String>> spellingsOf(ExportPartition partition) {
    return spellingsOf(
        partition.canonicalValues(), partition.values(), partition.summary().values());
  }

  /** The same for a partition that has no files. */
  public List<List<String>> spellingsOf(List<String> canonical) {
    return canonical.size() == keys.fields().size()
        ? spellingsOf(canonical, canonical, canonical)
        : List.of();
  }

  private List<List<String>> spellingsOf(
      List<String> canonical, List<String> stored, List<String> inFolders) {
    List<List<String>> all = List.of(List.of());
    for (int i = 0; i < stored.size(); i++) {
      Set<String> spellings = new LinkedHashSet<>(List.of(stored.get(i)));
      if (all.size() < MAX_SPELLINGS) {
        spellings.addAll(
            PartitionValues.storedForms(canonical.get(i), keys.fields().get(i).type()));
        // Another tool stores a value as its folder spells it.
        Optional.of(inFolders.get(i)).filter(value -> !value.isEmpty()).ifPresent(spellings::add);
        if (spellings.contains(PartitionValues.NULL)) {
          for (List<String> text : nullsAsText) {
            if (isSameButForNulls(canonical, text)) {
              spellings.add(text.get(i));
            }
          }
        }
      }
      List<List<String>> longer = new ArrayList<>();
      for (List<String> start : all) {
        spellings.forEach(next -> longer.add(Lists.plus(start, next)));
      }
      all = longer;
    }
    return all.stream().filter(values -> !values.contains("")).toList();
  }

  private static boolean isSameButForNulls(List<String> values, List<String> text) {
    return IntStream.range(0, values.size())
        .allMatch(
            i -> values.get(i).equals(PartitionValues.NULL) || values.get(i).equals(text.get(i)));
  }

  /** The table's name for a key, which the manifest and the folders may know by another. */
  String nameOf(String key) {
    return scan.keys().contains(key) ? keys.names().get(scan.keys().indexOf(key)) : key;
  }

  public boolean isPartitioned() {
    return !keys.fields().isEmpty();
  }

  /** The keys that are not strings and have a null. */
  Set<String> typedKeysWithNull() {
    Set<String> names = new HashSet<>();
    for (ExportPartition partition : partitions) {
      for (int i = 0; i < keys.fields().size(); i++) {
        Field key = keys.fields().get(i);
        if (key.type() != Primitive.STRING
            && partition.values().get(i).equals(PartitionValues.NULL)) {
          names.add(key.name());
        }
      }
    }
    return names;
  }
}
