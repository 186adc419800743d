package io.gluepublisher.scan.parquet;

import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ExportRejectedException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Tells which of the files that are not published are Parquet, in a bounded number of reads. */
public record ParquetProbe(S3Storage storage, BoundedExecutor executor) {
  private static final int MAX_READS = 16;

  /** Iceberg's manifests are Avro, and no two have a path of the same shape. */
  private static final Pattern OTHER_FORMAT = Pattern.compile("(?is).*\\.(avro|orc)");

  private static final Pattern VARYING = Pattern.compile("=[^/]*(?=/)|[0-9]+");

  /**
   * Leaves out the files that are known not to be Parquet. Where the name does not tell, one file
   * is read for all whose paths differ only in numbers and partition values.
   */
  public List<StoredObject> mayBeParquet(List<StoredObject> files) {
    Map<String, S3Uri> samples = new HashMap<>();
    for (StoredObject file : files) {
      if (samples.size() < MAX_READS && !isToldByName(file.uri())) {
        samples.putIfAbsent(shapeOf(file.uri()), file.uri());
      }
    }
    Set<String> others = ConcurrentHashMap.newKeySet();
    executor.forEach(
        List.copyOf(samples.values()),
        sample -> {
          if (!mayBeParquet(sample)) {
            others.add(shapeOf(sample));
          }
        });
    return files.stream()
        .filter(file -> !isNamedAsOther(file.uri()) && !others.contains(shapeOf(file.uri())))
        .toList();
  }

  public static boolean isMagic(byte[] tail) {
    return Set.of("PAR1", "PARE").contains(new String(tail, StandardCharsets.ISO_8859_1));
  }

  private boolean mayBeParquet(S3Uri file) {
    try {
      return storage.readTail(file, 4).filter(ParquetProbe::isMagic).isPresent();
    } catch (ExportRejectedException e) {
      // The table does not need this file, so one that cannot be read is only named.
      return true;
    }
  }

  private static boolean isToldByName(S3Uri file) {
    return NotParquetException.isNamedParquet(file) || isNamedAsOther(file);
  }

  private static boolean isNamedAsOther(S3Uri file) {
    return file.isNamedAsText() || OTHER_FORMAT.matcher(file.key()).matches();
  }

  private static String shapeOf(S3Uri file) {
    return VARYING.matcher(file.key()).replaceAll("");
  }
}
