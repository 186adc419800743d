package io.gluepublisher.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion.VersionFlag;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.schema.SourceDialect;
import io.gluepublisher.source.export.Export;
import io.gluepublisher.source.export.ReadResult;
import io.gluepublisher.source.export.WriteMode;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that docs/manifest.schema.json and the parser accept the same manifests. */
class ManifestSchemaTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final String EVERY_FIELD =
      """
      {"manifest_version": 1, "export_id": "run-7", "exported_at": "2025-03-01T02:00:00+01:00",
       "database": "library", "source_type": "postgres", "sub_path": "weekly",
       "schemas": {"lending": {"description": "Who has which book"}},
       "tables": [{
         "schema": "lending", "table": "loans", "location": "loans/", "mode": "append",
         "files": ["day=2025-02-28/0.parquet"],
         "partition_keys": [{"name": "day", "type": "date"}], "partition_indexes": [["day"]],
         "description": "Open and closed loans", "primary_key": ["loan_id"],
         "columns": [{"name": "loan_id", "source_type": "BIGINT", "comment": "From the desk",
                      "parameters": {"masked": "no"}}],
         "parameters": {"steward": "front desk"}, "expected_rows": 12}]}
      """;

  /** A value of each JSON type, and the texts and shapes that some fields refuse. */
  private static final String PROBES =
      """
      [null, true, 1, 2, 1.5, "", "1", "word", "/rooted", "folder/", "s3://lake/key",
       [], [null], [1], [""], ["word"], [[]], [["word"]], [{}],
       {}, {"word": "word"}, {"word": 1}, {"word": {}}, {"name": "word"}]
      """;

  private static JsonNode schemaText;
  private static JsonSchema schema;
  private static JsonNode example;

  @BeforeAll
  static void load() throws IOException {
    schemaText = JSON.readTree(new File("docs/manifest.schema.json"));
    SchemaValidatorsConfig withFormats =
        SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build();
    schema = JsonSchemaFactory.getInstance(VersionFlag.V202012).getSchema(schemaText, withFormats);
    example = JSON.readTree(EVERY_FIELD);
  }

  @ParameterizedTest
  @CsvSource({
    "'', ''",
    "/schemas/lending, /$defs/schema",
    "/tables/0, /$defs/table",
    "/tables/0/partition_keys/0, /$defs/partition_key",
    "/tables/0/columns/0, /$defs/column"
  })
  void bothKnowTheSameFields(String object, String definition) {
    List<String> fields = names(schemaText.at(definition + "/properties"));
    JsonNode withTypo = with(object + "/mistake", "text");

    assertThat(names(example.at(object))).isEqualTo(fields);
    assertThat(schema.validate(withTypo)).isNotEmpty();
    assertThatThrownBy(() -> parse(withTypo))
        .hasMessageContaining("The fields here are " + String.join(", ", fields) + ", and any");
    assertBoth(true, with(object + "/x_own", List.of(1)));
  }

  @Test
  void bothJudgeEveryChangeOfOneValueAlike() throws IOException {
    JsonNode probes = JSON.readTree(PROBES);
    List<String> disagreements = new ArrayList<>();
    assertBoth(true, example);

    for (String place : placesUnder("").toList()) {
      if (!agree(without(place))) {
        disagreements.add(place + " left out");
      }
      for (JsonNode probe : probes) {
        if (!agree(with(place, probe))) {
          disagreements.add(place + " = " + probe);
        }
      }
    }

    assertThat(disagreements).isEmpty();
  }

  @Test
  void bothOfferTheSameChoices() {
    assertThat(choices("/$defs/table/properties/mode"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(WriteMode.values()).map(WriteMode::toString).toList());
    assertThat(choices("/properties/source_type"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(SourceDialect.values()).map(SourceDialect::toString).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "string",
        "tinyint",
        "smallint",
        "int",
        "bigint",
        "date",
        "timestamp",
        "boolean",
        "float",
        "double",
        "decimal(9,2)"
      })
  void bothAcceptAKeyOfType(String type) {
    assertBoth(true, with("/tables/0/partition_keys/0/type", type));
  }

  @Test
  void bothRefuseReservedParameters() {
    Stream<String> byName = choices("/$defs/parameters/propertyNames/not/anyOf/1").stream();
    Stream<String> byPrefix =
        Stream.of("glue_publisher.a", "projection.a", "spark.sql.a", "partition_projection");

    assertThat(Stream.concat(byName, byPrefix))
        .contains("table_type", "metadata_location", "storage.location.template")
        .allSatisfy(name -> assertBoth(false, with("/tables/0/parameters/" + name, "text")));
  }

  private static void assertBoth(boolean accept, JsonNode manifest) {
    assertThat(schema.validate(manifest).isEmpty()).as("schema on %s", manifest).isEqualTo(accept);
    assertThat(parses(manifest)).as("parser on %s", manifest).isEqualTo(accept);
  }

  private static boolean agree(JsonNode manifest) {
    return schema.validate(manifest).isEmpty() == parses(manifest);
  }

  private static boolean parses(JsonNode manifest) {
    try {
      return parse(manifest) instanceof Export;
    } catch (ExportRejectedException e) {
      return false;
    }
  }

  private static ReadResult parse(JsonNode manifest) {
    byte[] bytes = manifest.toString().getBytes(UTF_8);
    S3Uri uri = new S3Uri("lake", "run/_manifest.json");
    Instant storedAt = Instant.parse("2025-03-01T03:00:00Z");
    return NativeManifestReader.read(
        new ObjectContent(new StoredObject(uri, bytes.length, "etag", storedAt), bytes));
  }

  /** The JSON pointer of every value in the example, below the given one. */
  private static Stream<String> placesUnder(String place) {
    JsonNode node = example.at(place);
    Stream<?> steps =
        node.isArray() ? IntStream.range(0, node.size()).boxed() : names(node).stream();
    return steps
        .map(step -> place + "/" + step)
        .flatMap(child -> Stream.concat(Stream.of(child), placesUnder(child)));
  }

  private static JsonNode with(String place, Object value) {
    JsonPointer pointer = JsonPointer.compile(place);
    JsonNode copy = without(place);
    JsonNode parent = copy.at(pointer.head());
    JsonNode node = JSON.valueToTree(value);
    if (parent instanceof ArrayNode array) {
      array.insert(pointer.last().getMatchingIndex(), node);
    } else {
      ((ObjectNode) parent).set(pointer.last().getMatchingProperty(), node);
    }
    return copy;
  }

  private static JsonNode without(String place) {
    JsonPointer pointer = JsonPointer.compile(place);
    JsonNode copy = example.deepCopy();
    JsonNode parent = copy.at(pointer.head());
    if (parent instanceof ArrayNode array) {
      array.remove(pointer.last().getMatchingIndex());
    } else {
      ((ObjectNode) parent).remove(pointer.last().getMatchingProperty());
    }
    return copy;
  }

  private static List<String> names(JsonNode object) {
    return object.propertyStream().map(field -> field.getKey()).toList();
  }

  private static List<String> choices(String definition) {
    return schemaText
        .requiredAt(definition + "/enum")
        .valueStream()
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText)
        .toList();
  }
}
