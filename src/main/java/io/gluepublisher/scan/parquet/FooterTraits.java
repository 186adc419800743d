package io.gluepublisher.scan.parquet;

import io.gluepublisher.schema.rules.Rule;
import java.util.Map;
import java.util.Set;

/**
 * What a footer shows that the rules look at. Files with equal traits share one instance.
 *
 * @param file what harms the whole file, each with the column that has it
 * @param columns by the column's index in {@code RowGroup.columns}
 */
public record FooterTraits(
    Map<Rule, String> file, Map<Integer, Set<Rule>> columns, NullFolder nullFolder) {
  public static final FooterTraits NONE = new FooterTraits(Map.of(), Map.of(), NullFolder.UNKNOWN);

  /** What the file's writer means by a folder such as {@code k=NULL}. */
  public enum NullFolder {
    NULL,
    TEXT,
    UNKNOWN
  }

  public boolean has(int column, Rule rule) {
    return columns.getOrDefault(column, Set.of()).contains(rule);
  }
}
