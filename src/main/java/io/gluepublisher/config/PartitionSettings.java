package io.gluepublisher.config;

import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The settings {@code partition_key_types} and {@code null_partition_values}. They serve every
 * table of an export, so a key that a table lacks is no fault.
 *
 * @param keyTypes by the key's name in Glue
 * @param nullValues compared exactly with a folder's decoded value
 */
public record PartitionSettings(Map<String, Type> keyTypes, Set<String> nullValues) {

  private static final String EXPECTED =
      "a list such as day=date,shard=int, which gives each key once, as string, tinyint, smallint,"
          + " int, bigint, date, timestamp, boolean, float, double or decimal(p,s)";

  static PartitionSettings of(SettingValues given) {
    return new PartitionSettings(
        given
            .parsed(
                Setting.PARTITION_KEY_TYPES,
                EXPECTED,
                unused -> parseKeyTypes(given.list(Setting.PARTITION_KEY_TYPES)))
            .orElse(Map.of()),
        Set.copyOf(given.list(Setting.NULL_PARTITION_VALUES)));
  }

  private static Optional<Map<String, Type>> parseKeyTypes(List<String> items) {
    Map<String, Type> types = new HashMap<>();
    for (String item : items) {
      int sign = item.indexOf('=');
      String key = Field.normalize(item.substring(0, Math.max(sign, 0)).strip());
      Type type = HiveTypes.parse(item.substring(sign + 1));
      if (key.isEmpty() || !PartitionValues.canBeKey(type) || types.put(key, type) != null) {
        return Optional.empty();
      }
    }
    return Optional.of(Map.copyOf(types));
  }
}
