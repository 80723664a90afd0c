"""Who may connect, and Covey behind a real nginx."""

import http.client
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from driver import Visitor, free_port, serving

from covey.cli import main
from covey.home import APP_FOLDER

WITH_A_STAND_IN = """
import sys
from pathlib import Path
from streamlit import net_util
from covey.cli import main

net_util.get_external_ip = net_util.get_internal_ip = Path("looked_up").touch
main(sys.argv[1:])
"""
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server { listen 127.0.0.1:PORT; LOCATION }
}
"""


def handshake(url, host, origin):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Host": host, "Origin": origin}
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_another_site_is_refused_with_no_look_up_of_this_machine(tmp_path):
    with serving(command=(sys.executable, "-c", WITH_A_STAND_IN), cwd=tmp_path) as url:
        host = url.removeprefix("http://")
        assert handshake(url, host, url) == 101
        assert handshake(url, host, "https://elsewhere.example") == 403
        assert handshake(url, host, "http://127.0.0.1:1") == 403
        assert handshake(url, "elsewhere.example", "http://elsewhere.example") == 403
    assert not (tmp_path / "looked_up").exists()


@contextmanager
def nginx(folder, port, covey_url):
    """With the location block of the manual."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or pytest.skip("nginx is not installed")
    manual = (APP_FOLDER / "docs/install.md").read_text("utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("http://127.0.0.1:8501", covey_url)
    (folder / "nginx.conf").write_text(NGINX.replace("PORT", str(port)).replace("LOCATION", location))
    server = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        while not (folder / "nginx.pid").exists():
            assert server.poll() is None, "nginx stopped."
            time.sleep(0.02)
        yield
    finally:
        server.kill()
        server.wait()


def test_upload_chart_and_export_behind_a_proxy_under_a_sub_path(browser, tmp_path):
    port = free_port()
    public = f"http://tools.localhost:{port}/covey"  # Chromium sends every name under localhost to loopback
    with serving("--url", public, path="/covey") as url, nginx(tmp_path, port, url):
        visitor = Visitor(browser, public)
        visitor.upload(APP_FOLDER / "sample_data/iris.csv")
        visitor.go("Cluster")
        visitor.refresh()
        assert len(visitor.marks()) == 150
        labelled = pd.read_csv(visitor.download("Download labels"))
        assert len(labelled) == 150 and labelled["cluster"].nunique() > 1
        paths = {each["name"]: each["path"] for each in visitor.context.cookies()}
        visitor.context.close()
    assert paths["covey_workspace"] == "/covey"
    assert visitor.errors == []
    assert [each for each in visitor.requests if not each.startswith((public, "data:", "blob:"))] == []


@pytest.mark.parametrize("url", ["example.org", "https://*", "https://example.org/covey?page=1"])
def test_a_url_that_is_no_address_is_refused(url, capsys):
    assert main(["--url", url]) == 1
    assert "like https://example.org/covey" in capsys.readouterr().err
