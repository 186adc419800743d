package io.gluepublisher.scan.parquet;

import java.util.Set;

/**
 * What to decode of a footer beyond its schema and its number of rows.
 *
 * @param traits whatever a rule looks at
 * @param statistics those of the first hundred columns
 * @param keys the file's partition keys, which are compared with columns of those names
 * @param writer what its writer means by the folder value NULL
 */
public record FooterParts(boolean traits, boolean statistics, Set<String> keys, boolean writer) {
  public static final FooterParts SCHEMA = new FooterParts(false, false, Set.of(), false);
  public static final FooterParts STATISTICS = new FooterParts(false, true, Set.of(), false);
}
