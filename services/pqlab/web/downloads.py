"""Reports and figures as answers, for the dashboard and the API alike."""

from typing import Literal

from fastapi import Response

from pqlab.reports import exports
from pqlab.reports.charts import drawing
from pqlab.reports.document import Figure, Report

# Whatever a name holds, a browser that opens one of these runs nothing and fetches nothing.
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


def respond(report: Report, format: exports.Format) -> Response:
    made = exports.export(report, format)
    return _download(made.name, made.media_type, made.content)


def respond_with_figure(
    figure: Figure, format: drawing.PictureFormat, page: Literal["light", "dark"] | None
) -> Response:
    media_type = drawing.MEDIA_TYPES[format]
    if page and format == "svg":
        return Response(drawing.for_page(figure, page == "dark"), 200, _INERT, media_type)
    return _download(f"{figure.id}.{format}", media_type, drawing.as_file(figure, format))


def _download(name: str, media_type: str, content: bytes) -> Response:
    headers = _INERT | {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)
