package io.gluepublisher.config;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.HiveTypes;
import io.gluepublisher.schema.PartitionValues;
import io.gluepublisher.schema.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The settings {@code partition_key_types} and {@code null_partition_values}. They serve every
 * table of an export, so a key that a table lacks is no fault.
 *
 * @param keyTypes by the key's name in Glue
 * @param nullValues compared exactly with a folder's decoded value
 */
public record PartitionSettings(Map<String, Type> keyTypes, Set<String> nullValues) {

  @JsonCreator
  static PartitionSettings of(
      @JsonProperty("partition_key_types") List<String> items,
      @JsonProperty("null_partition_values") Set<String> nullValues) {
    Map<String, Type> types = new HashMap<>();
    for (String item : items) {
      int sign = item.indexOf('=');
      String key = Field.normalize(item.substring(0, Math.max(sign, 0)).strip());
      Type type = HiveTypes.parse(item.substring(sign + 1));
      if (key.isEmpty() || !PartitionValues.canBeKey(type) || types.put(key, type) != null) {
        throw Setting.PARTITION_KEY_TYPES.invalid(String.join(",", items));
      }
    }
    return new PartitionSettings(types, nullValues);
  }

  /** Null's own value for any word that can mean it. */
  public String asNull(String value) {
    return PartitionValues.mayMeanNull(value) || nullValues.contains(value)
        ? PartitionValues.NULL
        : value;
  }
}
