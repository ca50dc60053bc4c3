"""Names the machine that the window works on, and offers the others."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from sv_gui.language import _
from sv_gui.ui.driver import Driver

if TYPE_CHECKING:
    from sv_gui.engine.host import Host
    from sv_gui.engine.prompts import Question

# What the frame and the menu's arrow take, in average characters.
_MARGIN = 6


class MachineButton(QPushButton):
    """The list is read when it is opened, so it costs the start nothing and shows what other copies have added."""

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver, self._menu = driver, QMenu(self)
        self.setMenu(self._menu)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip(_("Work on this machine, or on another through ssh"))
        self._menu.aboutToShow.connect(self._fill_menu)
        driver.machine_changed.connect(self._show_name)
        driver.questioned.connect(self._ask)
        driver.began.connect(lambda: self.setEnabled(False))
        driver.finished.connect(lambda: self.setEnabled(True))
        self._show_name()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_name()

    def _show_name(self) -> None:
        name, metrics = str(self._driver.host or _("This machine")), self.fontMetrics()
        room = self.width() - _MARGIN * metrics.averageCharWidth()
        self.setText(metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room))
        self.setAccessibleName(_("Machine: {name}").format(name=name))

    def _fill_menu(self) -> None:
        from sv_gui.store.hosts import saved_hosts

        current = self._driver.host
        try:
            hosts = saved_hosts()
        except (OSError, ValueError) as error:
            hosts = []
            self._driver.failed.emit(str(error))
        self._menu.clear()
        for host in dict.fromkeys((None, *hosts, current)):
            title = host.title.replace("&", "&&") if host else _("This machine")
            action = self._menu.addAction(title, partial(self._choose, host))
            action.setCheckable(True)
            action.setChecked(host == current)
        self._menu.addSeparator()
        self._menu.addAction(_("Add a host…"), partial(self.edit, None))
        if current:
            self._menu.addAction(_("Change or remove this host…"), partial(self.edit, current))

    def _choose(self, host: "Host | None") -> None:
        if host != self._driver.host:
            self._driver.choose_machine(host)

    def edit(self, host: "Host | None") -> None:
        from sv_gui.ui.hosts.host_dialog import HostDialog

        dialog = HostDialog(self.window(), host)
        dialog.saved.connect(self._driver.choose_machine)
        dialog.open()

    def _ask(self, question: "Question") -> None:
        from sv_gui.ui.hosts.question_dialog import QuestionDialog

        QuestionDialog(self.window(), question).open()
