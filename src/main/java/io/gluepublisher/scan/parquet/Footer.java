package io.gluepublisher.scan.parquet;

import java.util.Map;

/**
 * The parts of a file's FileMetaData that a publish uses.
 *
 * @param schema shared between files that have the same one
 * @param codec the first column's, in lower case; empty in a file with no row group
 * @param statistics by column name in lower case; empty unless they were asked for
 * @param keyColumns what each column holds that has a partition key's name, as {@link SoleValue}
 *     gives it
 */
public record Footer(
    ParquetType.Group schema,
    long rows,
    String codec,
    PackedStatistics statistics,
    FooterTraits traits,
    Map<String, String> keyColumns) {}
