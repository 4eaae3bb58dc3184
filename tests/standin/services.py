"""Each service's good replies, with the limits of the real one."""

import gzip
import json
import re
from html import escape

from tests.standin import query
from tests.standin.faults import Reply
from tests.standin.records import article_set

NOT_FOUND = Reply(b"<Error><Code>NoSuchKey</Code></Error>", 404)


def esearch(world, path, params):
    start = int(params.get("retstart", 0))
    if start > 9998:
        return Reply(b"<eSearchResult><ERROR>'retstart' cannot be larger than 9998.</ERROR></eSearchResult>")
    if params["db"] == "pmc":
        matches = query.parse(params["term"], lambda article: " ".join([_text(article), *article.body]))
        ids = [int(pmcid.removeprefix("PMC")) for pmcid, article in _in_pmc(world).items() if matches(article)]
    else:
        matches = query.parse(params["term"], lambda article: " ".join([_text(article), *article.mesh]))
        ids = [article.pmid for article in list(world.articles.values()) if matches(article)]
    page = sorted(ids, reverse=True)[:9999][start : start + int(params.get("retmax", 20))]
    return Reply(
        f'<?xml version="1.0" encoding="UTF-8" ?>\n<eSearchResult><Count>{len(ids)}</Count><RetMax>{len(page)}</RetMax>'
        f"<RetStart>{start}</RetStart><IdList>{''.join(f'<Id>{uid}</Id>' for uid in page)}</IdList>"
        f"<QueryTranslation>{escape(params['term'])}</QueryTranslation></eSearchResult>".encode()
    )


def efetch(world, path, params):
    if not params.get("id"):
        return Reply(b"<eFetchResult><ERROR>ID list is empty!</ERROR></eFetchResult>", 400)
    ids = [int(uid) for uid in params["id"].split(",") if int(uid) not in world.withheld]
    if world.poisoned.intersection(ids):
        return Reply(b"Internal Server Error", 500)
    if params["db"] == "pmc":
        held = _in_pmc(world)
        articles = "".join(held[f"PMC{uid}"].jats_xml() for uid in ids if f"PMC{uid}" in held)
        return Reply(f"<pmc-articleset>{articles}</pmc-articleset>".encode())
    return Reply(article_set(world.articles[uid] for uid in ids if uid in world.articles).encode())


def bucket(world, path, params):
    pmcid = re.search(r"PMC\d+", params.get("prefix", path))[0]
    article = _in_pmc(world).get(pmcid)
    is_open = article is not None and article.body
    if "prefix" in params:
        listed = f"<CommonPrefixes><Prefix>{pmcid}.1/</Prefix></CommonPrefixes>" if is_open else ""
        namespace = "http://s3.amazonaws.com/doc/2006-03-01/"
        return Reply(f'<ListBucketResult xmlns="{namespace}">{listed}</ListBucketResult>'.encode())
    return Reply(article.jats_xml().encode()) if is_open and path.endswith(f"/{pmcid}.1/{pmcid}.1.xml") else NOT_FOUND


def europepmc(world, path, params):
    found = list(filter(query.parse(params["query"], _text), world.preprints.values()))
    start = 0 if params["cursorMark"] == "*" else int(params["cursorMark"].strip("+="))
    page = found[start : start + min(int(params.get("pageSize", 25)), world.europepmc_page)]
    reply = {"hitCount": len(found), "resultList": {"result": [preprint.core_json() for preprint in page]}}
    if page:
        reply["nextCursorMark"] = f"+{start + len(page)}=="
    return Reply(json.dumps(reply).encode())


def bulk(world, path, params):
    if path == "/pubmed/deleted.pmids.gz":
        return Reply(gzip.compress("".join(f"{pmid}\n" for pmid in world.deleted).encode()))
    if path in ("/pubmed/baseline/", "/pubmed/updatefiles/"):
        names = [name.removeprefix(path) for name in world.files if name.startswith(path)]
        links = "".join(f'<a href="{name}">{name}</a>\n' for name in names)
        return Reply(f"<html><body><h1>Index of {path[:-1]}</h1><pre>{links}</pre></body></html>".encode())
    return NOT_FOUND


def _text(record):
    return f"{record.title} {record.abstract}"


def _in_pmc(world):
    return {article.pmcid: article for article in [*world.articles.values(), *world.pmc_only] if article.pmcid}
