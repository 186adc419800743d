package io.gluepublisher.format.iceberg;

import io.gluepublisher.common.StoredObject;
import io.gluepublisher.scan.ExportFile;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * An export's file as a manifest entry. Its metrics stay packed until the manifest is written, as
 * Iceberg's own maps of them take some 30 KB a file.
 */
final class ManifestEntry implements DataFile {
  private final ExportFile file;
  private final String location;
  private final StructLike partition;
  private final DataFileConverter converter;

  ManifestEntry(ExportFile file, StructLike partition, DataFileConverter converter) {
    this.file = file;
    this.location = file.uri().toString();
    this.partition = partition;
    this.converter = converter;
  }

  StoredObject object() {
    return file.object();
  }

  @Override
  public @Nullable Long pos() {
    return null;
  }

  @Override
  public int specId() {
    return converter.spec().specId();
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  @Deprecated
  public CharSequence path() {
    return location;
  }

  @Override
  public FileFormat format() {
    return FileFormat.PARQUET;
  }

  @Override
  public StructLike partition() {
    return partition;
  }

  @Override
  public long recordCount() {
    return file.rows();
  }

  @Override
  public long fileSizeInBytes() {
    return file.object().size();
  }

  @Override
  public @Nullable Map<Integer, Long> columnSizes() {
    return null;
  }

  @Override
  public Map<Integer, Long> valueCounts() {
    return converter.metricsOf(file).valueCounts();
  }

  @Override
  public Map<Integer, Long> nullValueCounts() {
    return converter.metricsOf(file).nullValueCounts();
  }

  @Override
  public @Nullable Map<Integer, Long> nanValueCounts() {
    return null;
  }

  @Override
  public Map<Integer, ByteBuffer> lowerBounds() {
    return converter.metricsOf(file).lowerBounds();
  }

  @Override
  public Map<Integer, ByteBuffer> upperBounds() {
    return converter.metricsOf(file).upperBounds();
  }

  @Override
  public @Nullable ByteBuffer keyMetadata() {
    return null;
  }

  @Override
  public @Nullable List<Long> splitOffsets() {
    return null;
  }

  @Override
  public Integer sortOrderId() {
    return SortOrder.unsorted().orderId();
  }

  @Override
  public DataFile copy() {
    return this;
  }

  @Override
  public DataFile copyWithoutStats() {
    return this;
  }
}
