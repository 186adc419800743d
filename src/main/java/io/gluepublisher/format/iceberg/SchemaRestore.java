package io.gluepublisher.format.iceberg;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * Takes an export's changes out of a schema, and keeps those that engines have made since.
 *
 * @param keepsTypes engines may have written files with the wider types
 */
record SchemaRestore(boolean keepsTypes) {
  Schema undo(Schema before, Schema exported, Schema now) {
    return new Schema(
        undo(before.asStruct(), exported.asStruct(), now.asStruct()).fields(),
        now.identifierFieldIds());
  }

  private Types.StructType undo(
      Types.StructType before, Types.StructType exported, Types.StructType now) {
    List<Types.NestedField> added =
        now.fields().stream()
            .filter(
                field ->
                    before.field(field.fieldId()) == null
                        && exported.field(field.fieldId()) == null)
            .toList();
    List<Types.NestedField> fields = new ArrayList<>();
    for (Types.NestedField old : before.fields()) {
      Types.NestedField given = exported.field(old.fieldId());
      Types.NestedField found = now.field(old.fieldId());
      if (given == null
          && added.stream().noneMatch(field -> field.name().equalsIgnoreCase(old.name()))) {
        fields.add(old);
      } else if (given != null && found != null) {
        fields.add(
            Types.NestedField.from(found)
                .withName(found.name().equals(given.name()) ? old.name() : found.name())
                .withDoc(Objects.equals(found.doc(), given.doc()) ? old.doc() : found.doc())
                .ofType(undo(old.type(), given.type(), found.type()))
                .build());
      }
    }
    fields.addAll(added);
    return Types.StructType.of(fields);
  }

  private org.apache.iceberg.types.Type undo(
      org.apache.iceberg.types.Type before,
      org.apache.iceberg.types.Type exported,
      org.apache.iceberg.types.Type now) {
    if (before.isStructType() && exported.isStructType() && now.isStructType()) {
      return undo(before.asStructType(), exported.asStructType(), now.asStructType());
    }
    return now.equals(exported) && !keepsTypes ? before : now;
  }
}
