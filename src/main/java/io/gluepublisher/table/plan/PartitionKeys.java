package io.gluepublisher.table.plan;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.TableRequest;
import io.gluepublisher.scan.ExportFile;
import io.gluepublisher.scan.PartitionSummary;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.scan.parquet.FooterTraits;
import io.gluepublisher.scan.parquet.ParquetType;
import io.gluepublisher.scan.parquet.ParquetTypeConverter;
import io.gluepublisher.scan.parquet.SoleValue;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.SchemaMerger;
import io.gluepublisher.schema.Type;
import io.gluepublisher.schema.Type.Primitive;
import io.gluepublisher.schema.Type.Struct;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.DeclaredKey;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives the folders' keys their names and types in the table. Engines show a key's value in place
 * of a column of its name, so a key whose column holds anything else gets another name.
 */
record PartitionKeys(
    TableRequest request, CurrentTable current, TableScan scan, Findings findings) {
  static final String SUFFIX = DeclaredKey.SUFFIX;

  /** As DuckDB and Arrow end the folder of a timestamp with a zone. */
  private static final Pattern UTC_OFFSET = Pattern.compile("(Z|\\+00(:?00)?)$");

  static List<String> inFolders(List<String> keys) {
    return keys.stream().map(DeclaredKey::withoutSuffix).toList();
  }

  Struct resolve() {
    List<String> inFolders =
        scan.isEmpty() && scan.keys().isEmpty() ? current.keys().names() : scan.keys();
    List<Field> keys = new ArrayList<>();
    for (String folderKey : inFolders) {
      Set<Type> inFiles = typesInFiles(folderKey);
      String name = nameOf(folderKey, keys.size(), inFiles);
      Field key = new Field(name, typeOf(folderKey, name));
      keys.add(key);
      if (Set.of(Primitive.BOOLEAN, Primitive.FLOAT, Primitive.DOUBLE).contains(key.type())) {
        findings.add(Rule.UNFILTERABLE_KEY, name);
      }
      for (Type type : name.equals(folderKey) ? inFiles : Set.<Type>of()) {
        if (!type.equals(key.type()) && !SchemaMerger.widens(type, key.type())) {
          findings.add(
              Rule.KEY_TYPE_DIFFERS, name, HiveTypes.toExactString(type) + " in the files");
        }
      }
    }
    return new Struct(List.copyOf(keys));
  }

  private String nameOf(String key, int position, Set<Type> inFiles) {
    List<String> before = current.keys().names();
    String earlier = position < before.size() ? before.get(position) : "";
    if (earlier.matches(Pattern.quote(key) + "(" + SUFFIX + ")+") && isFree(earlier)) {
      return earlier;
    }
    S3Uri hidden =
        inFiles.isEmpty() ? null : fileWithOtherValues(key, position, inFiles).orElse(null);
    if (hidden == null) {
      return key;
    }
    if (earlier.equals(key) && (current.keepsRowsAfter(request) || current.isReplay())) {
      findings.add(Rule.KEY_HIDES_VALUES, key, hidden, "");
      return key;
    }
    return Stream.iterate(key + SUFFIX, name -> name + SUFFIX)
        .filter(this::isFree)
        .findFirst()
        .orElseThrow();
  }

  private boolean isFree(String name) {
    return !scan.keys().contains(name) && typesInFiles(name).isEmpty();
  }

  private Type typeOf(String folderKey, String name) {
    Map<String, Type> inSettings = request.settings().partitions().keyTypes();
    Type inCatalog = current.keys().byName().get(name);
    return request.table().keys().stream()
        .filter(key -> key.name().equals(folderKey))
        .map(DeclaredKey::type)
        .filter(Objects::nonNull)
        .findFirst()
        .or(() -> Optional.ofNullable(inSettings.getOrDefault(name, inSettings.get(folderKey))))
        .or(() -> Optional.ofNullable(inCatalog).filter(PartitionValues::canBeKey))
        .or(() -> ExportColumns.typeOf(name, request, scan).filter(PartitionKeys::isDateOrInteger))
        .orElse(Primitive.STRING);
  }

  private static boolean isDateOrInteger(Type type) {
    return type == Primitive.DATE || (type instanceof Primitive primitive && primitive.isInteger());
  }

  private Set<Type> typesInFiles(String name) {
    Set<Type> types = new LinkedHashSet<>();
    for (TableScan.FileSchema sample : scan.schemas()) {
      List<ParquetType.Member> named =
          sample.schema().members().stream()
              .filter(member -> Field.normalize(member.name()).equals(name))
              .limit(1)
              .toList();
      new ParquetTypeConverter(sample.file(), FooterTraits.NONE, path -> true, new Findings())
          .of(new ParquetType.Group(named), Set.of())
          .fields()
          .forEach(column -> types.add(column.type()));
    }
    return types;
  }

  private Optional<S3Uri> fileWithOtherValues(String key, int position, Set<Type> types) {
    IdentityHashMap<ParquetType.Group, Boolean> hasColumn = new IdentityHashMap<>();
    Predicate<ParquetType.Member> isKey = member -> Field.normalize(member.name()).equals(key);
    for (PartitionSummary partition : scan.partitions()) {
      for (ExportFile file : partition.files()) {
        String inFile = file.footer().keyColumns().getOrDefault(key, SoleValue.SEVERAL);
        if (file.rows() > 0
            && hasColumn.computeIfAbsent(
                file.footer().schema(), all -> all.members().stream().anyMatch(isKey))
            && !agrees(partition.values().get(position), inFile, types)) {
          return Optional.of(file.uri());
        }
      }
    }
    return Optional.empty();
  }

  private boolean agrees(String inFolder, String inFile, Set<Type> types) {
    if (inFile.equals(PartitionValues.NULL)) {
      return PartitionValues.mayMeanNull(inFolder)
          || request.settings().partitions().nullValues().contains(inFolder);
    }
    for (Type type : types) {
      String text =
          type == Primitive.TIMESTAMP ? UTC_OFFSET.matcher(inFolder).replaceFirst("") : inFolder;
      Optional<String> folder = PartitionValues.canonical(text, type);
      if (folder.isPresent() && folder.equals(PartitionValues.canonical(inFile, type))) {
        return true;
      }
    }
    return SoleValue.isStartOf(inFile, inFolder);
  }
}
