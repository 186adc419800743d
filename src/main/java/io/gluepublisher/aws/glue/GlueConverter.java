package io.gluepublisher.aws.glue;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.schema.Field;
import io.gluepublisher.table.CatalogColumn;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.CatalogStorage;
import io.gluepublisher.table.CatalogTable;
import io.gluepublisher.table.StorageFormat;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.UnmanagedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Converts between the SDK's types and ours. Other tools may leave almost any field null. */
final class GlueConverter {
  private static final StorageDescriptor NO_STORAGE = StorageDescriptor.builder().build();
  private static final SerDeInfo NO_SERDE = SerDeInfo.builder().build();

  /** An update's input, with only the unmanaged fields set. */
  private record TableFields(TableInput input) implements UnmanagedFields {}

  private record PartitionFields(PartitionInput input) implements UnmanagedFields {}

  private GlueConverter() {}

  static CatalogTable table(Table table) {
    StorageDescriptor stored = requireNonNullElse(table.storageDescriptor(), NO_STORAGE);
    CatalogStorage storage = storage(table.storageDescriptor());
    TableInput.Builder unmanaged =
        TableInput.builder()
            .owner(table.owner())
            .retention(table.retention())
            .lastAccessTime(table.lastAccessTime())
            .lastAnalyzedTime(table.lastAnalyzedTime())
            .viewOriginalText(table.viewOriginalText())
            .viewExpandedText(table.viewExpandedText())
            .storageDescriptor(unmanaged(stored));
    return new CatalogTable(
        new TableDefinition(
            table.description(),
            columns(table.partitionKeys()),
            storage,
            stored.additionalLocations(),
            table.parameters()),
        text(table.versionId()),
        text(table.tableType()),
        table.targetTable() != null || table.federatedTable() != null,
        stored.schemaReference() != null,
        storage.buckets() > 0 || !stored.bucketColumns().isEmpty(),
        new TableFields(unmanaged.build()));
  }

  static CatalogPartition partition(Partition partition) {
    PartitionInput.Builder unmanaged =
        PartitionInput.builder()
            .lastAccessTime(partition.lastAccessTime())
            .lastAnalyzedTime(partition.lastAnalyzedTime())
            .storageDescriptor(
                unmanaged(requireNonNullElse(partition.storageDescriptor(), NO_STORAGE)));
    return new CatalogPartition(
        partition.values(),
        storage(partition.storageDescriptor()),
        partition.parameters(),
        new PartitionFields(unmanaged.build()));
  }

  private static StorageDescriptor unmanaged(StorageDescriptor stored) {
    String serdeName = requireNonNullElse(stored.serdeInfo(), NO_SERDE).name();
    return StorageDescriptor.builder()
        .additionalLocations(stored.additionalLocations())
        .sortColumns(stored.sortColumns())
        .skewedInfo(stored.skewedInfo())
        .storedAsSubDirectories(stored.storedAsSubDirectories())
        .serdeInfo(serdeName == null ? NO_SERDE : SerDeInfo.builder().name(serdeName).build())
        .build();
  }

  private static CatalogStorage storage(@Nullable StorageDescriptor stored) {
    if (stored == null) {
      return CatalogStorage.NONE;
    }
    SerDeInfo serde = requireNonNullElse(stored.serdeInfo(), NO_SERDE);
    return new CatalogStorage(
        columns(stored.columns()),
        text(stored.location()),
        new StorageFormat(
            text(stored.inputFormat()),
            text(stored.outputFormat()),
            text(serde.serializationLibrary())),
        requireNonNullElse(stored.compressed(), false),
        requireNonNullElse(stored.numberOfBuckets(), 0),
        stored.parameters(),
        serde.parameters());
  }

  private static List<CatalogColumn> columns(List<Column> columns) {
    return columns.stream().map(GlueConverter::column).toList();
  }

  private static CatalogColumn column(Column c) {
    return new CatalogColumn(
        Field.normalize(c.name()), text(c.type()), c.comment(), c.parameters());
  }

  static TableInput input(String name, TableDefinition definition, UnmanagedFields unmanaged) {
    TableInput base =
        unmanaged instanceof TableFields fields ? fields.input : TableInput.builder().build();
    List<String> locations = definition.additionalLocations();
    CatalogStorage storage = definition.storage();
    return base.toBuilder()
        .name(name)
        .tableType("EXTERNAL_TABLE")
        .description(definition.description())
        .partitionKeys(sdkColumns(definition.keys()))
        .parameters(definition.parameters())
        .storageDescriptor(
            descriptor(storage, sdkColumns(storage.columns()), base.storageDescriptor())
                .additionalLocations(locations.isEmpty() ? null : locations)
                .build())
        .build();
  }

  /** The partitions of one batch share their columns, which are converted once. */
  static List<PartitionInput> inputs(List<CatalogPartition> partitions) {
    Map<List<CatalogColumn>, List<Column>> converted = new HashMap<>();
    List<PartitionInput> inputs = new ArrayList<>();
    for (CatalogPartition partition : partitions) {
      PartitionInput base =
          partition.unmanaged() instanceof PartitionFields fields
              ? fields.input
              : PartitionInput.builder().build();
      List<Column> columns =
          converted.computeIfAbsent(partition.storage().columns(), GlueConverter::sdkColumns);
      inputs.add(
          base.toBuilder()
              .values(partition.values())
              .parameters(partition.parameters())
              .storageDescriptor(
                  descriptor(partition.storage(), columns, base.storageDescriptor()).build())
              .build());
    }
    return inputs;
  }

  private static StorageDescriptor.Builder descriptor(
      CatalogStorage storage, List<Column> columns, @Nullable StorageDescriptor unmanaged) {
    StorageFormat format = storage.format();
    StorageDescriptor base = requireNonNullElse(unmanaged, NO_STORAGE);
    StorageDescriptor.Builder descriptor =
        base.toBuilder()
            .columns(columns)
            .location(storage.location())
            .compressed(storage.compressed())
            .numberOfBuckets(storage.buckets())
            .parameters(orNull(storage.parameters()));
    if (format.equals(StorageFormat.NONE)) {
      return descriptor.serdeInfo((SerDeInfo) null);
    }
    SerDeInfo.Builder serde =
        requireNonNullElse(base.serdeInfo(), NO_SERDE).toBuilder()
            .serializationLibrary(
                format.serializationLibrary().isEmpty() ? null : format.serializationLibrary())
            .parameters(storage.serdeParameters());
    return descriptor
        .inputFormat(format.inputFormat())
        .outputFormat(format.outputFormat())
        .serdeInfo(serde.build());
  }

  private static List<Column> sdkColumns(List<CatalogColumn> columns) {
    return columns.stream().map(GlueConverter::sdkColumn).toList();
  }

  private static Column sdkColumn(CatalogColumn column) {
    return Column.builder()
        .name(column.name())
        .type(column.type())
        .comment(column.comment())
        .parameters(orNull(column.parameters()))
        .build();
  }

  private static @Nullable Map<String, String> orNull(Map<String, String> parameters) {
    return parameters.isEmpty() ? null : parameters;
  }

  private static String text(@Nullable String text) {
    return requireNonNullElse(text, "");
  }
}
