"""Feast, whose references such as `holder:net_pay` name the columns that a feature store gives."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.state.schema import unlisted
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.values.values import Column, Items, Layout, Object, Table, Value, text_of

LIBRARY = Library("feast", passes_on=False)


@LIBRARY.method("thing table data", "get_historical_features get_online_features")
def _fetch(call: Call) -> Value:
    m, is_online = call.m, call.name == "get_online_features"
    listed = call.arg(0 if is_online else 1, "features", "feature_refs")
    references = [text_of(one) or "" for one in listed.possible] if isinstance(listed, Items) else []
    if references and all(references):
        names = (reference.rpartition(":")[2] for reference in references)
        columns = (Column(name, column_ops.labelled(m, name, unlisted(name), "is fetched")) for name in names)
        table = Table(Layout(tuple(columns)))
    else:
        table = m.schema.table(m.here, "the feature store")
    # The columns of the table of entities come back too.
    if not is_online and isinstance(entities := call.arg(0, "entity_df"), Table):
        table = column_ops.side_by_side([entities, table])
    return Object("retrieval", parts={"table": table})


@LIBRARY.method("retrieval", "to_df to_dict to_arrow")
def _result(call: Call) -> Value:
    return call.subject.parts["table"]
